from django.contrib.gis.db import models
from django.db.models.functions import Now

from accounts.models import Person

PHONE = 0  # The `import_id` of what no import supplied.


class RealField(models.FloatField):
    def db_type(self, connection: object) -> str:
        return "real"


class ByteField(models.CharField):
    """PostgreSQL's one-byte type, which SQL casts to and from integer. It fits in a point's padding."""

    def db_type(self, connection: object) -> str:
        return '"char"'


class Measurement(models.Model):
    """What one supplier said about a point. Narrow on purpose: no foreign keys, and NaN or -1 for unknown."""

    time = models.DateTimeField()
    owner = models.ForeignKey(Person, models.DO_NOTHING, db_constraint=False, db_index=False, related_name="+")
    position_hash = models.IntegerField()
    device_id = models.IntegerField()
    import_id = models.IntegerField()
    accuracy_m = RealField()
    altitude_m = RealField()
    speed_mps = RealField()
    battery_percent = models.SmallIntegerField()
    source = models.SmallIntegerField()
    kind = models.SmallIntegerField()
    activity = ByteField(db_default="")  # The empty one is 0.

    class Meta:
        abstract = True


class Point(Measurement):
    """One reported position, as its first supplier gave it."""

    pk = models.CompositePrimaryKey("owner", "time", "position_hash")
    position = models.PointField(spatial_index=False)


class SpareCopy(Measurement):
    """A point as a further supplier gave it. It takes over when the first one's import or device goes."""

    pk = models.CompositePrimaryKey("owner", "time", "position_hash", "import_id", "device_id")


class ChangedSpan(models.Model):
    """A stretch of someone's history, both ends included, that the analysis has yet to catch up with."""

    owner = models.ForeignKey(Person, models.CASCADE, db_index=False)
    start = models.DateTimeField()
    end = models.DateTimeField()
    created_at = models.DateTimeField(db_default=Now())

    class Meta:
        indexes = [models.Index(fields=["owner", "created_at"])]
