from itertools import batched
from typing import Any

import numpy as np
from django.contrib.postgres.fields import ArrayField
from django.db import migrations, models

from analysis.core.geo import drawn_path
from analysis.core.items import TRACK_POINT
from analysis.map_areas.visited import squares_crossed


def note_squares(apps: Any, schema_editor: Any) -> None:
    """A rebuild leaves alone the trips that come out the same."""
    trips = apps.get_model("analysis", "Trip").objects
    rows = trips.values_list("pk", "mode", "track_distance_m", "track").iterator(500)
    for page in batched(rows, 5000, strict=False):
        ids_of: dict[frozenset[int], list[int]] = {}
        for pk, mode, distance_m, track in page:
            points = np.frombuffer(track, TRACK_POINT)
            crossed = squares_crossed(mode, distance_m, drawn_path(points["lat_deg"], points["lon_deg"]))
            ids_of.setdefault(frozenset(square.key for square in crossed), []).append(pk)
        for keys, ids in ids_of.items():
            trips.filter(pk__in=ids).update(squares=sorted(keys))


class Migration(migrations.Migration):
    dependencies = [("analysis", "0006_ski_and_lift")]

    operations = [
        migrations.AddField("trip", "squares", ArrayField(models.BigIntegerField(), db_default=[])),
        migrations.RunPython(note_squares, migrations.RunPython.noop),
    ]
