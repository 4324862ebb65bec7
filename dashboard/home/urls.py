from django.urls import path

from dashboard.home import api, views

urlpatterns = [
    path("", views.map_page, name="map"),
    path("api/v1/summary/", api.summary, name="api-summary"),
    path("api/v1/time-spent/", api.time_spent, name="api-time-spent"),
    path("api/v1/place-choices/", api.place_choices, name="api-place-choices"),
]
