from django.db import models
from django.utils import timezone
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from accounts.models import Person
from base.text import worded


class Import(models.Model):
    class State(models.TextChoices):
        QUEUED = "queued", _("Waiting")
        RUNNING = "running", _("Importing")
        DONE = "done", _("Imported")
        FAILED = "failed", _("Failed")
        CANCELLED = "cancelled", _("Cancelled")
        UNDONE = "undone", _("Undone")

    ACTIVE = (State.QUEUED, State.RUNNING)

    id = models.AutoField(primary_key=True)  # Every point holds it, so four bytes.
    owner = models.ForeignKey(Person, models.CASCADE)
    file_name = models.CharField(max_length=255)
    upload = models.FileField(blank=True)
    size_bytes = models.BigIntegerField(default=0)
    time_zone = models.CharField(max_length=64, blank=True)  # For times that the file gives without one.

    state = models.CharField(choices=State, default=State.QUEUED)
    # Set while what the import added is being taken back: the state that it will then be left in.
    ends_as = models.CharField(choices=State, blank=True)
    batches_done = models.IntegerField(default=0)
    read_bytes = models.BigIntegerField(default=0)
    added = models.BigIntegerField(default=0)
    duplicates = models.BigIntegerField(default=0)
    skipped = models.BigIntegerField(default=0)
    skipped_by_reason = models.JSONField(default=dict)
    first = models.DateTimeField(null=True)
    last = models.DateTimeField(null=True)
    sentences = models.JSONField(default=list)  # Each a stored `Sentence`. They can quote the file: for the owner only.
    cause = models.CharField(max_length=40, blank=True)  # A code for a failure, which admins see.

    created_at = models.DateTimeField(auto_now_add=True)
    updated_at = models.DateTimeField(default=timezone.now)

    @property
    def message(self) -> str:
        return " ".join(worded(sentence, gettext) for sentence in self.sentences)

    @property
    def is_active(self) -> bool:
        return self.state in self.ACTIVE

    @property
    def outcome(self) -> str:
        return self.ends_as or self.state

    @property
    def progress(self) -> float:
        if self.state == self.State.DONE:
            return 1.0
        return min(self.read_bytes / max(self.size_bytes, 1), 0.99)

    @property
    def can_cancel(self) -> bool:
        return self.is_active and not self.ends_as

    @property
    def can_undo(self) -> bool:
        return self.state == self.State.DONE

    @property
    def can_retry(self) -> bool:
        return self.state == self.State.FAILED and bool(self.upload)

    @property
    def can_remove(self) -> bool:
        return self.state in (self.State.FAILED, self.State.CANCELLED, self.State.UNDONE)
