"""The values of `ingest.reports`, stored once for each import that supplied them."""

from django.db import models

from accounts.models import Device, Person, Restorable


class Report(models.Model):
    owner = models.ForeignKey(Person, models.CASCADE, related_name="+")
    device = models.ForeignKey(Device, models.CASCADE, related_name="+")
    import_id = models.IntegerField()

    class Meta:
        abstract = True


class TimedReport(Report):
    start_ms = models.BigIntegerField()
    end_ms = models.BigIntegerField()

    class Meta:
        abstract = True
        indexes = [models.Index(fields=["owner", "end_ms", "start_ms"], name="%(class)s_by_time")]


class VisitReport(TimedReport):
    lat_deg = models.FloatField()
    lon_deg = models.FloatField()
    name = models.TextField(blank=True)
    label = models.TextField(blank=True)
    address = models.TextField(blank=True, db_default="")
    category = models.TextField(blank=True, db_default="")


class TripReport(TimedReport):
    mode = models.TextField()
    distance_m = models.FloatField()


class PlaceReport(Report):
    lat_deg = models.FloatField()
    lon_deg = models.FloatField()
    name = models.TextField(blank=True)
    label = models.TextField(blank=True)


class RemnantReport(TimedReport):
    """In the name of each supplier of a point that showed it, so that it goes as that point would have."""

    lat_deg = models.FloatField()
    lon_deg = models.FloatField()
    accuracy_m = models.FloatField()
    mode = models.TextField(blank=True)


class DeletedSpan(Restorable):
    owner = models.ForeignKey(Person, models.CASCADE, related_name="+")
    start_ms = models.BigIntegerField()
    end_ms = models.BigIntegerField()
