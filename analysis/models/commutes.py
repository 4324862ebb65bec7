from django.contrib.gis.db import models

from accounts.models import Person


class Commute(models.Model):
    class Direction(models.TextChoices):
        TO_WORK = "to_work"
        TO_HOME = "to_home"

    owner = models.ForeignKey(Person, models.CASCADE)
    start = models.DateTimeField()
    end = models.DateTimeField()
    direction = models.CharField(choices=Direction)
    route = models.CharField(max_length=30)
    distance_m = models.FloatField()
