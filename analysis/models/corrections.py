from datetime import datetime

from django.contrib.gis.db import models
from django.db.models.functions import Now

from accounts.models import Person, Restorable
from analysis.core.corrections import Edit


class Correction(Restorable):
    """A fact, like a point. `Edit` says which fields each kind uses; to undo one is to delete it."""

    owner = models.ForeignKey(Person, models.CASCADE)
    edit = models.CharField(choices=[(edit.value, edit.value) for edit in Edit])
    start = models.DateTimeField(null=True)
    end = models.DateTimeField(null=True)
    at = models.PointField(null=True, spatial_index=False)
    to = models.PointField(null=True, spatial_index=False)
    new_start = models.DateTimeField(null=True)
    new_end = models.DateTimeField(null=True)
    text = models.TextField(blank=True)
    seen = models.PointField(null=True, spatial_index=False)
    under_way = models.BooleanField(default=False)
    at_within_m = models.FloatField(null=True)  # The analysis fills these in for a place's edit that came without.
    to_within_m = models.FloatField(null=True)
    created_at = models.DateTimeField(db_default=Now())

    @property
    def span(self) -> tuple[datetime, datetime]:
        """The time that an edit of the timeline touches."""
        moments = [moment for moment in (self.start, self.end, self.new_start, self.new_end) if moment]
        return min(moments), max(moments)
