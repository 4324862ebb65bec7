"""Whether someone's results are up to date."""

from datetime import timedelta

from django.db.models import F, Max, Min, Q

from analysis.models import Progress
from analysis.models.progress import ALGORITHM_VERSION
from ingest.models import ChangedSpan, Import
from roads.installed import roads_version

LIVE_SPAN = timedelta(days=2)


def is_pending(owner_id: int) -> bool:
    """Anything at all is left to do."""
    due = Q(history_due_at__isnull=False) | Q(fits_woken_at__isnull=False)
    # Asked in the order in which work moves on, so that none slips between two questions.
    return (
        _is_importing(owner_id)
        or ChangedSpan.objects.filter(owner_id=owner_id).exists()
        or Progress.objects.filter(due | outdated(), owner_id=owner_id).exists()
    )


def is_catching_up(owner_id: int) -> bool:
    """More is left to do than a phone's latest points, so that it is worth a word on the page."""
    changed = ChangedSpan.objects.filter(owner_id=owner_id).aggregate(length=Max(F("end")) - Min(F("start")))["length"]
    return (
        (changed is not None and changed > LIVE_SPAN)
        or Progress.objects.filter(Q(catching_up=True) | outdated(), owner_id=owner_id).exists()
        or _is_importing(owner_id)
    )


def outdated() -> Q:
    return ~Q(algorithm_version=ALGORITHM_VERSION, roads_version=roads_version())


def _is_importing(owner_id: int) -> bool:
    return Import.objects.filter(owner_id=owner_id, state__in=Import.ACTIVE).exists()
