"""What this app holds of a person: points, what files reported, and the imports that brought them."""

from django.db.models import Max, Min, QuerySet, Sum

from accounts.holdings import Holding, Selection, has_restored
from base.times import from_ms, to_ms
from ingest import removal
from ingest.admission import lock_history
from ingest.archive.members import POINTS_ARCHIVED
from ingest.imports.actions import discard_upload
from ingest.models import ChangedSpan, DeletedSpan, Import, PlaceReport, Point, SpareCopy, TripReport, VisitReport


def _count(selection: Selection) -> dict[str, int]:
    reports = sum(removal.reports_in(selection, model).count() for model in (VisitReport, TripReport))
    if not selection.is_span:
        places = selection.own(PlaceReport)
        reports += (places if selection.is_everything else places.filter(device_id=selection.device_id)).count()
    points, handed_over = removal.count_selected(selection), removal.count_handed_over(selection)
    return {
        "imports": _dated_imports(selection).count(),
        "points": points,
        "points_handed_over": handed_over,
        "reports": reports,
    }


def _forget(selection: Selection) -> None:
    imports = selection.own(Import)
    if selection.is_span:
        removal.record_cut(selection)
    removal.delete_points(selection)
    if selection.is_everything:
        for row in imports.exclude(upload=""):
            discard_upload(row)
        imports.delete()  # This stops any that is running.
        selection.own(DeletedSpan).delete()
        selection.own(ChangedSpan).delete()
    for row in _dated_imports(selection):
        if row.state == Import.State.DONE:
            _shorten(row)
        elif selection.is_span:  # It failed, and its file is known to hold some of this time.
            discard_upload(row)
            row.delete()
    if not imports.filter(state__in=Import.ACTIVE).exists():
        removal.delete_unused_file_devices(selection.owner_id)


def _dated_imports(selection: Selection) -> QuerySet[Import]:
    rows = selection.own(Import).filter(first__lt=selection.span[1], last__gte=selection.span[0])
    return rows.exclude(state__in=Import.ACTIVE)


def _shorten(row: Import) -> None:
    """An import shows the dates of what is left of it. With nothing left to undo, it is no longer listed."""
    its = {"owner_id": row.owner_id, "import_id": row.pk}
    ends_ms = []
    for model in (Point, SpareCopy):
        times = model.objects.filter(**its, time__range=(row.first, row.last)).order_by("time").values_list("time")
        ends_ms += [to_ms(end[0]) for end in (times.first(), times.last()) if end]
    for reports in (model.objects.filter(**its) for model in removal.TIMED_REPORTS):
        first_ms, end_ms = reports.aggregate(Min("start_ms"), Max("end_ms")).values()
        ends_ms += [] if first_ms is None else [first_ms, end_ms - 1]
    row.first, row.last = (from_ms(min(ends_ms)), from_ms(max(ends_ms))) if ends_ms else (None, None)
    if ends_ms or PlaceReport.objects.filter(**its).exists() or has_restored(row.owner_id, row.pk):
        row.save(update_fields=["first", "last"])
    else:
        row.delete()


def _file_bytes(owner_id: int) -> int:
    kept = Import.objects.filter(owner_id=owner_id).exclude(upload="")
    return int(kept.aggregate(size=Sum("size_bytes", default=0))["size"])


POINTS = Holding(
    history=[Point, SpareCopy, *removal.REPORTS, DeletedSpan, Import, ChangedSpan],
    lock=lock_history,
    count=_count,
    forget=_forget,
    archived=POINTS_ARCHIVED,
    file_bytes=_file_bytes,
)
