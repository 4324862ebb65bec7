from typing import Any
from uuid import uuid4

from django.db import models
from django.utils.translation import gettext

from accounts.models import Person
from analysis.core.relate.terms import DEFAULT_WITHIN_M, Null
from base.text import worded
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

    sentences = models.JSONField(default=list)  # Each a stored `Sentence`.
    used_every_minutes = models.PositiveIntegerField(null=True)
    individuals = models.JSONField(default=list)
    pairs = models.JSONField(default=list)  # Each one's `needed` is a stored `Sentence`, empty, or 0.1.0's English.

    @property
    def message(self) -> str:
        return " ".join(worded(sentence, gettext) for sentence in self.sentences)

    @property
    def worded_pairs(self) -> list[dict[str, Any]]:
        return [pair | {"needed": worded(pair["needed"], gettext)} for pair in self.pairs]
