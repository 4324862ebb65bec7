"""When a worker ends a process that has nothing to do."""

from time import monotonic
from typing import Any

from celery import signals
from celery.worker.autoscale import Autoscaler

from config.celery import WORK_TASK

KEEP_ANALYSIS_S = 30


class KeepsAnalysisWhileInUse(Autoscaler):
    """The analysis takes a second to load and 150 MB to keep.

    So the live worker's process lasts while points and corrections keep coming, and gives way to a small one when they
    stop. The small one stays, or each sweep would start another. Other workers end every idle process.
    """

    def __init__(self, *args: Any, **options: Any) -> None:
        super().__init__(*args, **options)
        self.is_live = "live" in self.worker.app.amqp.queues.consume_from
        self.analysed_at_s: float | None = None
        signals.task_received.connect(self.note_task)

    def note_task(self, request: Any, **_: object) -> None:
        if request.name == WORK_TASK:
            self.analysed_at_s = monotonic()

    def is_done_with_analysis(self) -> bool:
        return self.analysed_at_s is not None and monotonic() - self.analysed_at_s > KEEP_ANALYSIS_S

    def scale_down(self, n: int) -> None:
        if self.is_done_with_analysis() or not self.is_live:
            super().scale_down(n)

    def scale_up(self, n: int) -> None:
        if self.is_done_with_analysis():
            self.analysed_at_s = None
        super().scale_up(n)
