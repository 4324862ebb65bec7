from django.contrib.gis.db import models
from django.db.models.functions import Now

from accounts.models import Person


class RealField(models.FloatField):
    def db_type(self, connection: object) -> str:
        return "real"


class Point(models.Model):
    """One reported position. Narrow on purpose: one index, no foreign keys, and NaN or -1 for unknown."""

    pk = models.CompositePrimaryKey("owner", "time", "position_hash")
    time = models.DateTimeField()
    owner = models.ForeignKey(Person, models.DO_NOTHING, db_constraint=False, db_index=False, related_name="+")
    position_hash = models.IntegerField()
    device_id = models.IntegerField()
    import_id = models.IntegerField()  # The first supplier; 0 for a phone.
    accuracy_m = RealField()
    altitude_m = RealField()
    speed_mps = RealField()
    battery_percent = models.SmallIntegerField()
    source = models.SmallIntegerField()
    kind = models.SmallIntegerField()
    position = models.PointField(spatial_index=False)


class ChangedSpan(models.Model):
    """A stretch of someone's history, both ends included, that the analysis has yet to catch up with."""

    owner = models.ForeignKey(Person, models.CASCADE)
    start = models.DateTimeField()
    end = models.DateTimeField()
    created_at = models.DateTimeField(db_default=Now())
