"""Everything but points, reports and corrections is derived, and can be dropped and made again."""

from django.db import transaction

from analysis import models
from analysis.events import timeline_changed
from analysis.schedule import results_dropped
from base.locks import ANALYSIS_LOCK, lock
from base.times import EARLIEST_MS, LATEST_MS, from_ms
from ingest.changes import record_change

DERIVED = (
    models.Commute,
    models.Route,
    models.Stay,
    models.Visit,
    models.Trip,
    models.Rejection,
    models.Day,
    models.LastSeen,
    models.Period,
    models.Place,
)


@transaction.atomic
def drop_results(owner_id: int) -> None:
    """Waits for any step under way, which could otherwise store a result after it."""
    lock(ANALYSIS_LOCK, owner_id)
    for model in DERIVED:
        model._default_manager.filter(owner_id=owner_id).delete()
    timeline_changed.announce(owner_id, from_ms(EARLIEST_MS), from_ms(LATEST_MS))


@transaction.atomic
def rebuild(owner_id: int) -> None:
    drop_results(owner_id)
    results_dropped(owner_id)
    record_change(owner_id, EARLIEST_MS, LATEST_MS)
