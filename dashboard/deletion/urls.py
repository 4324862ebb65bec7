from django.urls import path

from dashboard.deletion import api, views

urlpatterns = [
    path("data/", views.data, name="data"),
    path("data/keep-everything/", views.keep_everything, name="keep-everything"),
    path("api/v1/deletion/", api.DeletionView.as_view(), name="api-deletion"),
    path("api/v1/retention/", api.RetentionView.as_view(), name="api-retention"),
]
