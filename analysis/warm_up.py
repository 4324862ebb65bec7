"""Compiles the Numba kernels and builds the town tables into their caches, so that no later run waits for that."""

import numpy as np

from analysis.core.places.find import find_places
from analysis.core.places.nearby import nearest_each
from analysis.core.places.visit_columns import VisitColumns
from analysis.core.relate.group import on_one_clock
from analysis.core.relate.significance import relate
from analysis.core.relate.terms import DEFAULT_WITHIN_M, Null
from analysis.core.timeline.build import build_timeline
from analysis.geodata.world import offline_world
from base.pieces import finish
from base.times import DAY_MS, MINUTE_MS
from ingest.columns import Kind, Points
from roads.mercator import Tile
from roads.network.joined import Network
from roads.network.junctions import as_joined
from roads.network.lines import WAY, Lines, Segments


def warm_up() -> None:
    # An hour in Paris, a drive and another hour, with a second device that stays behind and leaps once.
    minutes = np.arange(140)
    time_ms = 1_700_000_000_000 + minutes * MINUTE_MS
    phone = Points.of(time_ms, 48.85 + 0.005 * np.clip(minutes - 60, 0, 20), 2.35, accuracy_m=10)
    tablet = Points.of(time_ms + 1, 48.85 + (minutes == 30), 2.35, accuracy_m=30, device=1)
    # Then a voyage, as a path, for the kernels that only run at sea or with no accuracy.
    steps = np.arange(60)
    voyage = Points.of(time_ms[-1] + DAY_MS + steps * MINUTE_MS, 45 + 0.005 * steps, -30, kind=Kind.PATH)
    timeline = build_timeline(Points.concatenate([phone, tablet, voyage]).distinct(), offline_world())
    finish(find_places(VisitColumns.of(timeline.visits)))
    nearest_each(np.zeros((1, 3)), np.zeros((1, 3)), 1.0)

    series = on_one_clock({"phone": phone, "tablet": tablet}, DEFAULT_WITHIN_M, MINUTE_MS)
    for null in Null:
        relate(series["phone"], series["tablet"], DEFAULT_WITHIN_M, null, permutations=1)

    street = Lines(Segments(np.array([0j]), np.array([9 + 9j]), np.array([0])), np.zeros(1, WAY))
    Network({Tile.at(0, 0, 15): as_joined(street)}).route([(0, 0, 10), (0, 0, 10)], "drive")
