from django.db import models

from accounts.models import Person
from analysis.core.places.items import Finding

ALGORITHM_VERSION = 2  # Raise it whenever a change alters results: every history is then rebuilt in the background.


class Progress(models.Model):
    """How far the analysis of one person has come. Only `analysis.schedule` writes it."""

    owner = models.OneToOneField(Person, models.CASCADE, primary_key=True)
    algorithm_version = models.IntegerField()
    roads_version = models.CharField(max_length=64, blank=True)
    revision = models.BigIntegerField(default=0)  # Grows whenever a result changes; fit for cache keys and ETags.

    history_took_s = models.FloatField(default=0)
    commutes_digest = models.BigIntegerField(null=True)  # Of the trips that the stored commutes were found in.

    home_finding = models.CharField(default=Finding.NOT_ENOUGH.value)
    work_finding = models.CharField(default=Finding.NOT_ENOUGH.value)
