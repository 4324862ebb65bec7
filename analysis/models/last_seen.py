from django.db import models

from accounts.models import Device, Person


class LastSeen(models.Model):
    """The one answer to "where is this person now": the newest point that the filters kept, from the carried device."""

    owner = models.OneToOneField(Person, models.CASCADE, primary_key=True)
    device = models.ForeignKey(Device, models.CASCADE, related_name="+")
    seen_at = models.DateTimeField()
    lat = models.FloatField()
    lon = models.FloatField()
    accuracy_m = models.FloatField(null=True)
    battery_percent = models.FloatField(null=True)
