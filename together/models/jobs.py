from django.db import models


class Job(models.Model):
    """Work that waits as a row, so that a lost wake-up or a dead worker only delays it."""

    class State(models.TextChoices):
        PROPOSED = "proposed"
        QUEUED = "queued"
        RUNNING = "running"
        DONE = "done"
        FAILED = "failed"

    state = models.CharField(choices=State)
    progress = models.FloatField(default=0)
    attempts = models.PositiveSmallIntegerField(default=0)
    created_at = models.DateTimeField(auto_now_add=True)
    touched_at = models.DateTimeField(null=True)  # When a worker last showed that it is alive.

    class Meta:
        abstract = True

    @property
    def is_pending(self) -> bool:
        return self.state in (self.State.QUEUED, self.State.RUNNING)
