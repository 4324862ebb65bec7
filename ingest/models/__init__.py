from ingest.models.imports import Import
from ingest.models.points import PHONE, ChangedSpan, Point, SpareCopy
from ingest.models.reports import PlaceReport, TripReport, VisitReport
from ingest.models.traffic import Traffic

__all__ = [
    "PHONE",
    "ChangedSpan",
    "Import",
    "PlaceReport",
    "Point",
    "SpareCopy",
    "Traffic",
    "TripReport",
    "VisitReport",
]
