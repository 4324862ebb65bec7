from uuid import uuid4

from django.db import models

from accounts.models import Person
from analysis.core.relate.terms import DEFAULT_WITHIN_M, Null
from together.models.computed import Computed


def unguessable_name(study: "Study", name: str) -> str:
    return f"studies/{uuid4().hex}"


class Study(Computed):
    owner = models.ForeignKey(Person, models.CASCADE)
    name = models.CharField(max_length=255)
    file = models.FileField(upload_to=unguessable_name)  # Kept, so that other options can be tried.
    within_m = models.PositiveIntegerField(default=DEFAULT_WITHIN_M)
    every_minutes = models.PositiveIntegerField(null=True)  # Null takes it from the data.
    null_model = models.CharField(choices=[(null.value, null.value) for null in Null], default=Null.SHIFT.value)

    message = models.TextField(blank=True)
    used_every_minutes = models.PositiveIntegerField(null=True)
    individuals = models.JSONField(default=list)
    pairs = models.JSONField(default=list)
