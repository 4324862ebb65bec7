from django.urls import path, register_converter
from django.urls.converters import IntConverter

from dashboard.commutes import api, views


class MillisecondsConverter(IntConverter):
    regex = "[0-9]{1,14}"  # Any of these is a date.


register_converter(MillisecondsConverter, "milliseconds")

urlpatterns = [
    path("commutes/", views.commutes_page, name="commutes"),
    path("commutes/between/", views.between_page, name="commutes-between"),
    path("commutes/<milliseconds:time_ms>/", views.commute_page, name="commute"),
    path("api/v1/commutes/", api.commutes, name="api-commutes"),
    path("api/v1/commutes/next/", api.coming, name="api-next-commute"),
    path("api/v1/commutes/now/", api.now, name="api-commute-now"),
    path("api/v1/commutes/<milliseconds:time_ms>/", api.one_commute, name="api-commute"),
]
