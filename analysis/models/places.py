from django.db import models

from accounts.models import Person
from analysis.core.places.items import Category, Role
from analysis.models.located import Located


class Place(Located):
    owner = models.ForeignKey(Person, models.CASCADE, db_index=False)
    # Names a moment within the first visit, so that a URL survives a rebuild and holds no position.
    key = models.CharField(max_length=30)
    radius_m = models.FloatField()
    name = models.TextField()
    town = models.TextField(blank=True)
    country = models.CharField(max_length=2, blank=True)
    role = models.CharField(choices=[(role.value, role.value) for role in Role], blank=True)
    category = models.CharField(choices=[(category.value, category.value) for category in Category], blank=True)
    hidden = models.BooleanField(default=False)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["owner", "key"], name="one_place_per_key")]


class Period(Located):
    """A home or a workplace, corrections included. An open end is null."""

    owner = models.ForeignKey(Person, models.CASCADE)
    role = models.CharField(choices=[(role.value, role.value) for role in (Role.HOME, Role.WORK)])
    start = models.DateTimeField(null=True)
    end = models.DateTimeField(null=True)
    provisional = models.BooleanField(default=False)
    corrected = models.BooleanField(default=False)
