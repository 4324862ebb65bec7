from django.urls import path, re_path

from dashboard.exports import api
from dashboard.exports.results import RESULT_FORMATS, TABLES
from ingest.exports.points import POINT_FORMATS

POINTS = rf"points\.(?P<extension>{'|'.join(POINT_FORMATS)})"
RESULTS = rf"(?P<table>{'|'.join(TABLES)})\.(?P<extension>{'|'.join(RESULT_FORMATS)})"

urlpatterns = [
    re_path(rf"^api/v1/export/{POINTS}$", api.PointsExport.as_view(), name="api-export-points"),
    re_path(rf"^api/v1/export/{RESULTS}$", api.ResultsExport.as_view(), name="api-export-results"),
    path("api/v1/export/archive.zip", api.ArchiveExport.as_view(), name="api-export-archive"),
]
