from django.db import models


class Computed(models.Model):
    """A comparison or a study, and how far the job that computes it has come."""

    class State(models.TextChoices):
        PROPOSED = "proposed"
        QUEUED = "queued"
        RUNNING = "running"
        DONE = "done"
        FAILED = "failed"

    state = models.CharField(choices=State)
    progress = models.FloatField(default=0)
    created_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        abstract = True

    @property
    def is_pending(self) -> bool:
        return self.state in (self.State.QUEUED, self.State.RUNNING)
