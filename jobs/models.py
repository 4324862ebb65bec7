from django.db import models
from django.db.models.functions import Now

from accounts.holdings import Holding
from accounts.models import Person

# Two reasons that let a live job go ahead of a backlog.
AWAITED = "awaited"  # The owner's next read waits for it.
WATCHED = "watched"  # It is late, and its owner is looking.


class Queue(models.TextChoices):
    BULK = "bulk"
    LIVE = "live"  # Short work that a person is waiting for.


class Job(models.Model):
    """One request for work. Those with the same kind, owner and subject are done as one job.

    Asking only ever adds a row, so no request waits for a worker, and one made during a run gets a run of its own.
    """

    kind = models.CharField()
    owner = models.ForeignKey(Person, models.CASCADE, null=True, related_name="+")  # Null for the server's own work.
    subject = models.BigIntegerField(default=0)  # The id of an import, a study or the like.
    reason = models.CharField(blank=True)  # A code, for the job's own use.
    queue = models.CharField(choices=Queue)  # One live request makes the whole job live.
    created_at = models.DateTimeField(db_default=Now())
    due_at = models.DateTimeField()

    is_in_turn = models.BooleanField(default=False)  # If it is still set when the job is next claimed, a worker died.
    not_before = models.DateTimeField(null=True)  # The end of the last turn, or of a pause or back-off after it.
    failures = models.PositiveSmallIntegerField(default=0)  # In a row.
    cause = models.CharField(blank=True)  # Of the last one: the name of an exception, never its text.


JOBS = Holding(account=[Job])
