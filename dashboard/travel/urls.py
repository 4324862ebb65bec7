from django.urls import path, re_path

from dashboard.travel import api, views

TABLE = rf"(?P<table>{'|'.join(api.TABLES)})"

urlpatterns = [
    path("travel/", views.travel_page, name="travel"),
    path("travel/<int:year>/", views.review_page, name="year-in-review"),
    path("api/v1/travel/", api.travel, name="api-travel"),
    path("api/v1/travel/years/<int:year>/", api.review, name="api-year-in-review"),
    re_path(rf"^api/v1/travel/{TABLE}\.csv$", api.DaysExport.as_view(), name="api-travel-export"),
]
