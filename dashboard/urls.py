from datetime import date

from django.contrib.auth.decorators import login_not_required
from django.urls import path, re_path, register_converter
from django.urls.converters import IntConverter
from django.views.decorators.cache import cache_control
from django.views.i18n import JavaScriptCatalog

from dashboard import basemap, corrections, map_areas
from dashboard.commutes import api as commutes_api
from dashboard.commutes import views as commutes
from dashboard.day import api as day_api
from dashboard.day import views as day
from dashboard.deletion import api as deletion_api
from dashboard.deletion import views as deletion
from dashboard.exports import api as exports_api
from dashboard.exports.results import RESULT_FORMATS, TABLES
from dashboard.flights import views as flights
from dashboard.frame.progress import progress
from dashboard.frame.ranges import parse_day
from dashboard.history import api as history_api
from dashboard.history import views as history
from dashboard.home import api as home_api
from dashboard.home import views as home
from dashboard.overview import views as overview
from dashboard.places import views as places
from dashboard.travel import api as travel_api
from dashboard.travel import views as travel
from ingest.exports.points import POINT_FORMATS

POINTS_FILE = rf"points\.(?P<extension>{'|'.join(POINT_FORMATS)})"
RESULTS_FILE = rf"(?P<table>{'|'.join(TABLES)})\.(?P<extension>{'|'.join(RESULT_FORMATS)})"
TRAVEL_FILE = rf"(?P<table>{'|'.join(travel_api.TABLES)})\.csv"


class DateConverter:
    regex = "[0-9]{4}-[0-9]{2}-[0-9]{2}"

    def to_python(self, text: str) -> date:
        return parse_day(text)

    def to_url(self, day: date | str) -> str:
        return str(day)


class MillisecondsConverter(IntConverter):
    regex = "[0-9]{1,14}"  # Any of these is a date.


register_converter(DateConverter, "date")
register_converter(MillisecondsConverter, "milliseconds")
catalog = cache_control(private=True, max_age=3600)(JavaScriptCatalog.as_view())

urlpatterns = [
    path("translations.js", login_not_required(catalog), name="javascript-catalog"),
    path("api/v1/progress/", progress, name="api-progress"),
    path("settings/maps/", basemap.map_settings, name="map-settings"),
    path("map-areas/", basemap.map_area_parts, name="map-area-parts"),
    path("base-map/countries-50m.json", basemap.countries, {"scale": "50m"}, name="base-map-coarse"),
    path("base-map/countries-10m.json", basemap.countries, {"scale": "10m"}, name="base-map-fine"),
    path("base-map/towns/<int:z>/<int:x>/<int:y>.json", basemap.towns, name="base-map-towns"),
    path("api/v1/map-areas/", map_areas.MapAreas.as_view(), name="api-map-areas"),
    path("api/v1/map-areas/tiles/", map_areas.HeldSquares.as_view(), name="api-map-area-squares"),
    path(
        "api/v1/map-areas/tiles/<int:z>/<int:x>/<int:y>.mvt", map_areas.SquareTile.as_view(), name="api-map-area-tile"
    ),
    path("", home.map_page, name="map"),
    path("api/v1/summary/", home_api.summary, name="api-summary"),
    path("api/v1/time-spent/", home_api.time_spent, name="api-time-spent"),
    path("api/v1/place-choices/", home_api.place_choices, name="api-place-choices"),
    path("day/", day.latest_day, name="day"),
    path("day/<date:day>/", day.day_page, name="day"),
    path("day/<date:day>/month/", day.month, name="day-month"),
    path("api/v1/days/", day_api.days, name="api-days"),
    path("api/v1/days/<date:day>/", day_api.one_day, name="api-day"),
    path("api/v1/days/<date:day>/points/", day_api.points, name="api-day-points"),
    path("api/v1/zone/", day_api.zone, name="api-zone"),
    path("corrections/", corrections.corrections, name="corrections"),
    path("corrections/<int:pk>/undo/", corrections.undo, name="undo-correction"),
    path("commutes/", commutes.commutes_page, name="commutes"),
    path("commutes/between/", commutes.between_page, name="commutes-between"),
    path("commutes/<milliseconds:time_ms>/", commutes.commute_page, name="commute"),
    path("api/v1/commutes/", commutes_api.commutes, name="api-commutes"),
    path("api/v1/commutes/next/", commutes_api.coming, name="api-next-commute"),
    path("api/v1/commutes/now/", commutes_api.now, name="api-commute-now"),
    path("api/v1/commutes/<milliseconds:time_ms>/", commutes_api.one_commute, name="api-commute"),
    path("flights/", flights.flights_page, name="flights"),
    path("api/v1/flights/", flights.flights, name="api-flights"),
    path("overview/", overview.overview_page, name="overview"),
    path("api/v1/overview/", overview.overview_api, name="api-overview"),
    path("places/", places.places_page, name="places"),
    path("places/unnamed/", places.inbox_page, name="unnamed-places"),
    path("places/<slug:key>/", places.place_page, name="place"),
    path("api/v1/places/", places.places, name="api-places"),
    path("api/v1/unnamed-places/", places.inbox, name="api-unnamed-places"),
    path("api/v1/places/<slug:key>/", places.place, name="api-place"),
    path("travel/", travel.travel_page, name="travel"),
    path("travel/<int:year>/", travel.review_page, name="year-in-review"),
    path("api/v1/travel/", travel_api.travel, name="api-travel"),
    path("api/v1/travel/years/<int:year>/", travel_api.review, name="api-year-in-review"),
    re_path(rf"^api/v1/travel/{TRAVEL_FILE}$", travel_api.DaysExport.as_view(), name="api-travel-export"),
    path("history/", history.history_page, name="history"),
    path("api/v1/history/tiles/<int:z>/<int:x>/<int:y>/", history_api.tile, name="api-history-tile"),
    path("api/v1/history/extent/", history_api.extent, name="api-history-extent"),
    path("api/v1/history/spot/", history_api.times_there, name="api-history-spot"),
    re_path(rf"^api/v1/export/{POINTS_FILE}$", exports_api.PointsExport.as_view(), name="api-export-points"),
    re_path(rf"^api/v1/export/{RESULTS_FILE}$", exports_api.ResultsExport.as_view(), name="api-export-results"),
    path("api/v1/export/archive.zip", exports_api.ArchiveExport.as_view(), name="api-export-archive"),
    path("data/", deletion.data, name="data"),
    path("data/keep-everything/", deletion.keep_everything, name="keep-everything"),
    path("api/v1/deletion/", deletion_api.DeletionView.as_view(), name="api-deletion"),
    path("api/v1/retention/", deletion_api.RetentionView.as_view(), name="api-retention"),
]
