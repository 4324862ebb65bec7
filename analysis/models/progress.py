from django.db import models

from accounts.models import Person
from analysis.core.place_items import Finding


class Progress(models.Model):
    """How far the analysis of one person has come."""

    owner = models.OneToOneField(Person, models.CASCADE, primary_key=True)
    algorithm_version = models.IntegerField(default=0)
    revision = models.BigIntegerField(default=0)  # Grows whenever a result changes; fit for cache keys and ETags.
    history_due_at = models.DateTimeField(null=True)  # When the steps over the whole history should next run.
    home_finding = models.CharField(default=Finding.NOT_ENOUGH.value)
    work_finding = models.CharField(default=Finding.NOT_ENOUGH.value)
