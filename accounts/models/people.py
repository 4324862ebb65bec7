from django.contrib.auth.models import AbstractUser
from django.contrib.postgres.fields import ArrayField
from django.db import models
from django.utils.translation import gettext_lazy as _


class Person(AbstractUser):
    """An account. An admin is `is_staff`, which opens no one's history."""

    class DistanceUnit(models.TextChoices):
        KILOMETRES = "km", _("Kilometres")
        MILES = "mi", _("Miles")

    class ClockFormat(models.IntegerChoices):
        HOURS_24 = 24, _("24 hours")
        HOURS_12 = 12, _("12 hours")

    class WeekStart(models.IntegerChoices):
        MONDAY = 0, _("Monday")
        SATURDAY = 5, _("Saturday")
        SUNDAY = 6, _("Sunday")

    class BaseMap(models.TextChoices):
        OFFLINE = "offline", _("This server's map")
        OPENSTREETMAP = "openstreetmap", _("OpenStreetMap's online tiles")

    id = models.AutoField(primary_key=True)  # Every point holds it, so four bytes.
    opted_in_at = models.DateTimeField(null=True, blank=True)
    deleted_at = models.DateTimeField(null=True, blank=True)  # Set while the account's data is being removed.
    keep_months = models.PositiveSmallIntegerField(null=True, blank=True)
    email_when_silent = models.BooleanField(default=False)

    distance_unit = models.CharField(choices=DistanceUnit, default=DistanceUnit.KILOMETRES)
    clock = models.PositiveSmallIntegerField(choices=ClockFormat, default=ClockFormat.HOURS_24)
    week_start = models.PositiveSmallIntegerField(choices=WeekStart, default=WeekStart.MONDAY)
    base_map = models.CharField(choices=BaseMap, default=BaseMap.OFFLINE)

    @property
    def has_opted_in(self) -> bool:
        return self.opted_in_at is not None


class ApiToken(models.Model):
    owner = models.ForeignKey(Person, models.CASCADE)
    name = models.CharField(max_length=100)
    digest = models.CharField(max_length=64, unique=True)
    created_at = models.DateTimeField(auto_now_add=True)
    last_used_at = models.DateTimeField(null=True)


class Deletion(models.Model):
    """That something was deleted, but not what or by whom. Older backups must go in time."""

    time = models.DateTimeField()
    ticket = models.CharField(
        max_length=64, blank=True
    )  # Of the form that asked, so that a repeat gets the same reply.
    points = models.BigIntegerField(default=0)


class Restorable(models.Model):
    """A row that an account archive can bring. It goes when the last import that brought it is undone."""

    restored_by = ArrayField(models.IntegerField(), default=list, db_default=[])  # Empty if it was made here.

    class Meta:
        abstract = True


class RestoredPreference(Restorable):
    owner = models.ForeignKey(Person, models.CASCADE, related_name="+")
    name = models.CharField()
    value = models.JSONField()
