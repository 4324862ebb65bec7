from ingest.models.imports import Import
from ingest.models.points import PHONE, ChangedSpan, Point, SpareCopy
from ingest.models.reports import DeletedSpan, PlaceReport, RemnantReport, TripReport, VisitReport
from ingest.models.traffic import Traffic

__all__ = [
    "PHONE",
    "ChangedSpan",
    "DeletedSpan",
    "Import",
    "PlaceReport",
    "Point",
    "RemnantReport",
    "SpareCopy",
    "Traffic",
    "TripReport",
    "VisitReport",
]
