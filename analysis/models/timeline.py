from django.contrib.gis.db import models
from django.contrib.postgres.fields import ArrayField
from django.contrib.postgres.indexes import GistIndex

from accounts.models import Device, Person
from analysis.core.items import Mode, Reason
from analysis.models.columns import Located
from analysis.models.places import Place, title_of

UNFITTED = 0


class Stay(models.Model):
    """What the points alone said. With these, a visit of any length can be redone without reading its points again."""

    pk = models.CompositePrimaryKey("owner", "start")
    owner = models.ForeignKey(Person, models.CASCADE, db_index=False)
    start = models.DateTimeField()
    end = models.DateTimeField()
    lat = models.FloatField()
    lon = models.FloatField()
    accuracy_m = models.FloatField()
    witnessed = models.BooleanField()


class Item(models.Model):
    """A visit or a trip. A person's items never overlap; time between two is a gap."""

    owner = models.ForeignKey(Person, models.CASCADE, db_index=False)
    start = models.DateTimeField()
    end = models.DateTimeField()
    start_date = models.DateField()  # Local, where the person was.
    end_date = models.DateField()
    corrected = models.BooleanField(default=False)
    digest = models.BigIntegerField()  # Of what was computed: a row whose digest comes again is left as it is.

    class Meta:
        abstract = True


class Visit(Item, Located):
    zone = models.CharField(max_length=40)
    accuracy_m = models.FloatField()
    town = models.TextField(blank=True)
    country = models.CharField(max_length=2, blank=True)
    airport = models.CharField(max_length=3, blank=True)
    reported_name = models.TextField(blank=True)
    reported_label = models.CharField(max_length=4, blank=True)
    reported_address = models.TextField(blank=True, db_default="")
    reported_category = models.TextField(blank=True, db_default="")
    note = models.TextField(blank=True)
    pinned = models.BooleanField(default=False)
    measured_ms = models.BigIntegerField(default=0)
    place = models.ForeignKey(Place, models.SET_NULL, null=True, related_name="visits")
    role = models.CharField(max_length=7, blank=True)  # What the place was at the time.

    class Meta:
        indexes = [
            models.Index(fields=["owner", "start"]),
            models.Index(fields=["owner", "end_date"]),
            models.Index(fields=["owner"], condition=~models.Q(note=""), name="visits_with_notes"),
            GistIndex(fields=["position"]),
        ]

    @property
    def title(self) -> str:
        """By what its place was at the time: a visit to a former workplace is not called Work."""
        if (place := self.place) is None:
            return self.reported_name
        return title_of(place.name, self.role, place.near, place.district, place.town, place.map_name)


class Trip(Item):
    mode = models.CharField(choices=[(mode.value, mode.value) for mode in Mode])
    distance_m = models.FloatField()
    start_zone = models.CharField(max_length=40)
    end_zone = models.CharField(max_length=40)
    from_airport = models.CharField(max_length=3, blank=True)
    to_airport = models.CharField(max_length=3, blank=True)
    track = models.BinaryField()  # TRACK_POINTs
    track_distance_m = models.FloatField()  # Before any fit to roads.
    squares = ArrayField(models.BigIntegerField(), db_default=[])  # Tile.key of the map squares that it needs.
    # What to draw. Longitudes run past 180 where it crosses the date line.
    path = models.LineStringField(spatial_index=False)
    fitted = models.BooleanField(default=False)
    waypoints = models.JSONField(default=list)  # [lon, lat] pairs that the fit went through.
    fit_version = models.SmallIntegerField(db_default=UNFITTED)  # Of the algorithm that last tried a fit.

    class Meta:
        indexes = [
            models.Index(fields=["owner", "start"]),
            models.Index(fields=["owner", "end_date"]),
            models.Index(fields=["owner", "fit_version", "-start"]),
        ]


class KnownRegion(models.Model):
    """A build of a region, as one person's fits know it. Its bounds are still needed once the region is gone."""

    owner = models.ForeignKey(Person, models.CASCADE)
    build = models.UUIDField()
    bounds = models.JSONField()  # West, south, east, north.
    removed = models.BooleanField(default=False)
    unchecked_from = models.DateTimeField(null=True)  # Trips from then on have yet to hear that it came or went.


class Rejection(models.Model):
    """A point that is set aside. The point itself stays."""

    pk = models.CompositePrimaryKey("owner", "time", "position_hash")
    owner = models.ForeignKey(Person, models.CASCADE, db_index=False)
    time = models.DateTimeField()
    position_hash = models.IntegerField()
    reason = models.SmallIntegerField(choices=[(reason.value, reason.name.lower()) for reason in Reason])


class Day(models.Model):
    """Counts for one UTC day that has points."""

    pk = models.CompositePrimaryKey("owner", "utc_date")
    owner = models.ForeignKey(Person, models.CASCADE, db_index=False)
    utc_date = models.DateField()
    first_date = models.DateField(null=True)  # Local dates of the first and last point whose clock was set.
    last_date = models.DateField(null=True)
    point_count = models.IntegerField()
    gps_count = models.IntegerField()
    wifi_count = models.IntegerField()
    cell_count = models.IntegerField()
    carried_device_id = models.IntegerField(null=True)  # At its end. Null if every point was rejected.


class LastSeen(models.Model):
    """The one answer to "where is this person now": the newest point that the filters kept, from the carried device."""

    owner = models.OneToOneField(Person, models.CASCADE, primary_key=True)
    device = models.ForeignKey(Device, models.CASCADE, related_name="+")
    seen_at = models.DateTimeField()
    lat = models.FloatField()
    lon = models.FloatField()
    accuracy_m = models.FloatField(null=True)
    battery_percent = models.FloatField(null=True)
