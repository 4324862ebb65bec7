"""Computing a comparison or a study as a job. No lock is held meanwhile, so that deleting one never waits."""

from collections.abc import Callable

from django.db import transaction
from django.db.models import QuerySet
from django.utils.functional import Promise

from jobs.kinds import Kind, Run, Turns, in_thread
from together.models import Computed

type TellShare = Callable[[float], None]


class Withdrawn(Exception):
    pass


def unfinished[C: Computed](model: type[C], run: Run) -> QuerySet[C]:
    return model._default_manager.filter(pk=run.subject).exclude(state__in=[model.State.PROPOSED, model.State.DONE])


def compute[C: Computed, R](rows: QuerySet[C], work: Callable[[TellShare], R], store: Callable[[C, R], None]) -> Turns:
    """`work` runs in a thread. `store` fills in the row, which is then saved, unless it has gone."""

    def show(progress: float) -> None:
        if not rows.update(state=Computed.State.RUNNING, progress=progress):
            raise Withdrawn

    try:
        show(0)
        result = yield from in_thread(work, show)
    except Withdrawn:
        return
    with transaction.atomic():
        for row in rows.select_for_update():
            row.state, row.progress = Computed.State.DONE, 1
            store(row, result)
            row.save()


def kind_for(model: type[Computed], name: str, title: Promise, work: Callable[[Run], Turns]) -> Kind:
    return Kind(
        name,
        title,
        work,
        on_failure=lambda run: unfinished(model, run).update(state=Computed.State.FAILED, progress=0),
        is_wanted=lambda run: unfinished(model, run).exists(),
    )
