from datetime import date

from django.urls import path, register_converter

from dashboard.day import api, views
from dashboard.frame.ranges import parse_day


class DateConverter:
    regex = "[0-9]{4}-[0-9]{2}-[0-9]{2}"

    def to_python(self, text: str) -> date:
        return parse_day(text)

    def to_url(self, day: date | str) -> str:
        return str(day)


register_converter(DateConverter, "date")

urlpatterns = [
    path("day/", views.latest_day, name="day"),
    path("day/<date:day>/", views.day_page, name="day"),
    path("day/<date:day>/month/", views.month, name="day-month"),
    path("api/v1/days/", api.days, name="api-days"),
    path("api/v1/days/<date:day>/", api.one_day, name="api-day"),
    path("api/v1/days/<date:day>/points/", api.points, name="api-day-points"),
    path("api/v1/zone/", api.zone, name="api-zone"),
]
