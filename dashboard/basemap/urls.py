from django.urls import path

from dashboard.basemap import views

urlpatterns = [
    path("base-map/countries-50m.json", views.countries, {"scale": "50m"}, name="base-map-coarse"),
    path("base-map/countries-10m.json", views.countries, {"scale": "10m"}, name="base-map-fine"),
    path("base-map/towns/<int:z>/<int:x>/<int:y>.json", views.towns, name="base-map-towns"),
]
