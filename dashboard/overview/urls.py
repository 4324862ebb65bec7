from django.urls import path

from dashboard.overview import views

urlpatterns = [
    path("overview/", views.overview_page, name="overview"),
    path("api/v1/overview/", views.overview_api, name="api-overview"),
]
