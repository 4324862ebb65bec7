"""The index behind the tiles. It is derived from visits and trips, and holds only months that are over."""

from django.db import models

from accounts.holdings import Holding
from accounts.models import Person


class IndexedMonth(models.Model):
    owner = models.ForeignKey(Person, models.CASCADE, db_index=False)
    first_day = models.DateField()
    digest = models.BigIntegerField()  # Of the visits and trips that it was made from.
    heat = models.BinaryField()  # HEAT records, one for each visit.
    outline = models.BinaryField()  # The x and y of its outermost points.
    long_trips = models.BinaryField()  # The ids of trips that cross too many tiles to be listed in each.

    class Meta:
        constraints = [models.UniqueConstraint(fields=["owner", "first_day"], name="one_index_per_month")]


class IndexedTile(models.Model):
    pk = models.CompositePrimaryKey("month", "key")
    month = models.ForeignKey(IndexedMonth, models.CASCADE, db_index=False)
    key = models.BigIntegerField()  # Tile.key
    crossings = models.BinaryField()  # CROSSINGs


TILE_INDEX = Holding(history=[IndexedMonth, IndexedTile])  # `follow_change` forgets, as the timeline does.
