from django.urls import path

from dashboard.places import api, views

urlpatterns = [
    path("places/", views.places_page, name="places"),
    path("places/<slug:key>/", views.place_page, name="place"),
    path("api/v1/places/", api.places, name="api-places"),
    path("api/v1/places/<slug:key>/", api.place, name="api-place"),
]
