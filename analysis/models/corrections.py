from datetime import datetime
from typing import Any

from django.contrib.gis.db import models
from django.db.models import Exists, OuterRef, Q, Value
from django.db.models.functions import Coalesce, Greatest, Least, Now

from accounts.models import Person, Restorable
from analysis.core.corrections import PERIOD_EDITS, POINT_EDITS, TIMELINE_EDITS, Edit
from base.times import EARLIEST_MS, LATEST_MS, from_ms

CUTTABLE_EDITS = (TIMELINE_EDITS | PERIOD_EDITS) - POINT_EDITS - {Edit.SPLIT_VISIT}


class Corrections(models.QuerySet["Correction"]):
    def in_force(self) -> "Corrections":
        """What a deletion left of a correction gives way to the whole one, for as long as a restore supplies that."""
        return self._with_reach().exclude(Exists(Correction.objects.all()._wholes()))

    def parts_of(self, wholes: list[int]) -> "Corrections":
        return self._with_reach().filter(Exists(Correction.objects.filter(pk__in=wholes)._wholes()))

    def _with_reach(self) -> Any:
        return self.alias(
            first=Coalesce(Least("start", "new_start"), Value(from_ms(EARLIEST_MS))),
            last=Coalesce(Greatest("end", "new_end"), Value(from_ms(LATEST_MS))),
        )

    def _wholes(self) -> "Corrections":
        """Those that the outer query's row was cut from. It was made at the same moment, and lies within them."""
        first, last = OuterRef("first"), OuterRef("last")
        return self._with_reach().filter(
            Q(edit=OuterRef("edit"), text=OuterRef("text")) | Q(edit=Edit.RETIME_VISIT),
            Q(first__lt=first) | Q(last__gt=last) | Q(pk__lt=OuterRef("pk")),
            ~Q(restored_by=OuterRef("restored_by")),
            edit__in=CUTTABLE_EDITS,
            owner=OuterRef("owner"),
            created_at=OuterRef("created_at"),
            first__lte=first,
            last__gte=last,
        )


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

    objects = Corrections.as_manager()

    @property
    def span(self) -> tuple[datetime, datetime]:
        """The time that an edit of the timeline touches."""
        moments = [moment for moment in (self.start, self.end, self.new_start, self.new_end) if moment]
        return min(moments), max(moments)
