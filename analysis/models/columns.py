"""Positions and times in the form that is quickest to read in bulk."""

from django.contrib.gis.db import models


class Located(models.Model):
    """Plain numbers to read in bulk, and the same as a geography to search by."""

    lat = models.FloatField()
    lon = models.FloatField()
    position = models.GeneratedField(
        expression=models.Func(
            "lon",
            "lat",
            template="ST_Point(%(expressions)s, 4326)::geography",
            output_field=models.PointField(geography=True),
        ),
        output_field=models.PointField(geography=True),
        db_persist=True,
    )

    class Meta:
        abstract = True


class EpochMs(models.Func):
    """A time as the core counts it, which spares building a datetime for each row."""

    template = "round(date_part('epoch', %(expressions)s) * 1000)::bigint"
    output_field = models.BigIntegerField()
