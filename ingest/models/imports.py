from django.db import models

from accounts.models import Person


class Import(models.Model):
    class State(models.TextChoices):
        QUEUED = "queued"
        RUNNING = "running"
        DONE = "done"
        FAILED = "failed"

    id = models.AutoField(primary_key=True)  # Every point holds it, so four bytes.
    owner = models.ForeignKey(Person, models.CASCADE)
    file_name = models.CharField(max_length=255)
    state = models.CharField(choices=State, default=State.QUEUED)
    added = models.BigIntegerField(default=0)
    duplicates = models.BigIntegerField(default=0)
    skipped = models.BigIntegerField(default=0)
    message = models.TextField(blank=True)  # Can quote the file, so only the owner sees it.
    cause = models.CharField(max_length=40, blank=True)  # A code for a failure, which admins see.
    created_at = models.DateTimeField(auto_now_add=True)
