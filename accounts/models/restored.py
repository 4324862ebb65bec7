from django.contrib.postgres.fields import ArrayField
from django.db import models

from accounts.models.people import Person


class Restorable(models.Model):
    """A row that an account archive can bring. It goes when the last import that brought it is undone."""

    restored_by = ArrayField(models.IntegerField(), default=list, db_default=[])  # Empty if it was made here.

    class Meta:
        abstract = True


class RestoredPreference(Restorable):
    owner = models.ForeignKey(Person, models.CASCADE, related_name="+")
    name = models.CharField()
    value = models.JSONField()
