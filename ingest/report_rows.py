"""A batch's reported visits, trips and places into their tables, under `lock_history`."""

from collections.abc import Sequence
from dataclasses import asdict
from typing import Any

import numpy as np
from django.utils import timezone

from base.text import storable
from base.times import to_ms
from ingest.admission import Admission
from ingest.batch import Batch
from ingest.changes import Span
from ingest.columns import Points
from ingest.models import PlaceReport, TripReport, VisitReport
from ingest.reading import read_reported_places, read_reports
from ingest.reports import ReportedTrip, ReportedVisit

ROWS_PER_INSERT = 2000


def insert_reports(
    owner_id: int, batch: Batch, import_id: int, admission: Admission, points: Points, default_device_id: int
) -> list[Span]:
    """Store the reports, and return the spans of those that no one had supplied before.

    A report belongs to the device of the batch's next point, so that it goes when that device's points go.
    """

    def columns(report: Any) -> dict[str, Any]:
        row = min(np.searchsorted(points.time_ms, getattr(report, "start_ms", 0)), len(points) - 1)
        device_id = int(points.device[row]) if points else default_device_id
        values = {name: storable(value) if isinstance(value, str) else value for name, value in asdict(report).items()}
        return {"owner_id": owner_id, "import_id": import_id, "device_id": device_id, **values}

    visits, trips = _admitted(batch.visits, admission), _admitted(batch.trips, admission)
    spans = _spans_of_new(owner_id, [*visits, *trips])
    if batch.places and not set(batch.places) <= set(read_reported_places(owner_id)):
        spans.append(span_for_places())
    VisitReport.objects.bulk_create((VisitReport(**columns(visit)) for visit in visits), ROWS_PER_INSERT)
    TripReport.objects.bulk_create((TripReport(**columns(trip)) for trip in trips), ROWS_PER_INSERT)
    PlaceReport.objects.bulk_create((PlaceReport(**columns(place)) for place in batch.places), ROWS_PER_INSERT)
    return spans


def span_for_places() -> Span:
    """A reported place has no time, but any changed span makes the analysis look at places again."""
    now_ms = to_ms(timezone.now())
    return now_ms, now_ms


def _admitted[R: (ReportedVisit, ReportedTrip)](reports: Sequence[R], admission: Admission) -> list[R]:
    is_admitted = admission.admits([report.start_ms for report in reports], [report.end_ms for report in reports])
    return [report for report, admitted in zip(reports, is_admitted, strict=True) if admitted]


def _spans_of_new(owner_id: int, reports: list[ReportedVisit | ReportedTrip]) -> list[Span]:
    if not reports:
        return []
    start_ms, end_ms = min(report.start_ms for report in reports), max(report.end_ms for report in reports)
    visits, trips = read_reports(owner_id, start_ms, end_ms + 1)
    return [(report.start_ms, report.end_ms) for report in set(reports).difference(visits, trips)]
