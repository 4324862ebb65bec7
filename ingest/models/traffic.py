from django.db import models


class Traffic(models.Model):
    """How often something happened in one hour, across the instance. It says nothing about any person."""

    pk = models.CompositePrimaryKey("hour", "protocol", "outcome", "cause")

    class Outcome(models.TextChoices):
        RECEIVED = "received"  # Counts points.
        REFUSED = "refused"  # Counts requests that were answered with an error.
        UNUSABLE = "unusable"  # Counts requests that were acknowledged although something in them was not stored.

    hour = models.DateTimeField()
    protocol = models.CharField(max_length=20)
    outcome = models.CharField(choices=Outcome)
    cause = models.CharField(blank=True)
    count = models.BigIntegerField()
