from django.urls import path

from dashboard.flights import views

urlpatterns = [
    path("flights/", views.flights_page, name="flights"),
    path("api/v1/flights/", views.flights, name="api-flights"),
]
