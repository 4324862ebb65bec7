from django.contrib.gis.db import models
from django.contrib.gis.geos import LineString

from accounts.models import Person
from analysis.core.items import Mode


class Direction(models.TextChoices):
    TO_WORK = "to_work"
    TO_HOME = "to_home"


class Route(models.Model):
    """A path that commutes follow from a home to a workplace, or back."""

    owner = models.ForeignKey(Person, models.CASCADE, db_index=False)
    key = models.CharField(max_length=16)  # Survives a rebuild.
    direction = models.CharField(choices=Direction)
    distance_m = models.FloatField()
    fitted = models.BooleanField()
    path = models.LineStringField(spatial_index=False)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["owner", "key"], name="one_route_per_key")]


class Commute(models.Model):
    """From leaving home to reaching work, or back. Its points and waypoints are those of the trips in that time."""

    owner = models.ForeignKey(Person, models.CASCADE, db_index=False)
    route = models.ForeignKey(Route, models.CASCADE, related_name="commutes")
    start = models.DateTimeField()
    end = models.DateTimeField()
    start_date = models.DateField()  # Local.
    zone = models.CharField(max_length=40)
    mode = models.CharField(choices=[(mode.value, mode.value) for mode in Mode])
    distance_m = models.FloatField()
    fitted = models.BooleanField()
    timed = models.BooleanField()  # False if a silence hides when it began or ended.
    own_path = models.LineStringField(spatial_index=False, null=True)  # Only where it is not the route's.
    digest = models.BigIntegerField()  # Of what was computed: a row whose digest comes again is left as it is.

    class Meta:
        indexes = [models.Index(fields=["owner", "start"])]

    @property
    def path(self) -> LineString:
        return self.own_path or self.route.path
