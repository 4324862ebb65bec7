from django.urls import path

from dashboard.history import api, views

urlpatterns = [
    path("history/", views.history_page, name="history"),
    path("api/v1/history/tiles/<int:z>/<int:x>/<int:y>/", api.tile, name="api-history-tile"),
    path("api/v1/history/extent/", api.extent, name="api-history-extent"),
    path("api/v1/history/spot/", api.times_there, name="api-history-spot"),
]
