from ingest.models.imports import Import
from ingest.models.points import ChangedSpan, Point

__all__ = ["ChangedSpan", "Import", "Point"]
