from django.db import models

from accounts.models import Person
from analysis.core.places.items import Finding

ALGORITHM_VERSION = 1  # Raise it whenever a change alters results: every history is then rebuilt in the background.


class Progress(models.Model):
    """How far the analysis of one person has come."""

    owner = models.OneToOneField(Person, models.CASCADE, primary_key=True)
    algorithm_version = models.IntegerField(default=ALGORITHM_VERSION)
    roads_version = models.CharField(max_length=64, blank=True)
    revision = models.BigIntegerField(default=0)  # Grows whenever a result changes; fit for cache keys and ETags.

    history_due_at = models.DateTimeField(null=True)  # When the steps over the whole history should next run.
    history_took_s = models.FloatField(default=0)
    awaited = models.BooleanField(default=False)  # A correction waits for those steps.
    catching_up = models.BooleanField(default=False)  # They have more to take in than a phone's latest points.
    commutes_digest = models.BigIntegerField(null=True)  # Of the journeys that the stored commutes were found in.

    fits_woken_at = models.DateTimeField(null=True)  # Set while trips wait for a fit to roads.

    home_finding = models.CharField(default=Finding.NOT_ENOUGH.value)
    work_finding = models.CharField(default=Finding.NOT_ENOUGH.value)
