"""Fits stored trips to the roads, a few at a time, the newest first.

A trip waits for a fit when it is new, when the algorithm is, and when the roads around it have changed (`refits`).
"""

from collections.abc import Sequence
from datetime import datetime
from time import monotonic
from typing import Any, NamedTuple

import numpy as np
from django.db.models import QuerySet
from numpy.typing import NDArray

from analysis import models
from analysis.core.commutes.road_fit import Fit
from analysis.core.geo import drawn_path
from analysis.core.items import TRACK_POINT, Mode
from analysis.events import timeline_changed
from analysis.fitting import fit_to_roads
from analysis.models.progress import ALGORITHM_VERSION
from analysis.models.timeline import UNFITTED
from analysis.store.refits import check_some_trips, knows_roads
from analysis.store.rows import line_ewkb
from base.pieces import Pieces
from roads.atlas import Atlas
from roads.installed import has_roads, installed_atlas

STEP_S = 1.0  # Then other people's work gets its turn.
MOST_TRIPS_A_STEP = 500


class Refit(NamedTuple):
    trip_id: int
    start: datetime
    end: datetime
    changes: dict[str, Any]  # Empty if the trip had no fit and still has none.


def first_fit_version(owner_id: int) -> int:
    """Without roads, a new trip has nothing to wait for."""
    return UNFITTED if has_roads(owner_id) else ALGORITHM_VERSION


def waiting_trips(owner_id: int) -> QuerySet[models.Trip]:
    trips = models.Trip.objects.filter(owner_id=owner_id, fit_version__lt=ALGORITHM_VERSION)
    return trips.order_by("fit_version", "-start")


def is_fitting_done(owner_id: int) -> bool:
    return knows_roads(owner_id) and not waiting_trips(owner_id).exists()


def fit_some(owner_id: int) -> Pieces[list[Refit]]:
    """Needs no lock: a trip's track never changes, and storing the fit of a trip that is gone does nothing.

    It takes more than one piece only for a trip that has many squares' roads to read.
    """
    atlas = installed_atlas(owner_id)
    if not knows_roads(owner_id):  # After the atlas, so that no fit rests on a region whose going would be missed.
        return []
    refits: list[Refit] = []
    deadline_s = pause_s = monotonic() + STEP_S
    for trip in waiting_trips(owner_id).defer("path", "waypoints")[:MOST_TRIPS_A_STEP]:
        for _ in _add_refit(refits, trip, atlas):
            if monotonic() > pause_s:
                yield
                pause_s = monotonic() + STEP_S
        if monotonic() > deadline_s:
            break
    return refits


def store_fits(owner_id: int, refits: Sequence[Refit]) -> None:
    trips = models.Trip.objects.filter(owner_id=owner_id)
    trips.filter(pk__in=[refit.trip_id for refit in refits]).update(fit_version=ALGORITHM_VERSION)
    changed = [refit for refit in refits if refit.changes and trips.filter(pk=refit.trip_id).update(**refit.changes)]
    if changed:
        timeline_changed.announce(owner_id, min(one.start for one in changed), max(one.end for one in changed))
    if not knows_roads(owner_id):
        check_some_trips(owner_id)


def _add_refit(refits: list[Refit], trip: models.Trip, atlas: Atlas) -> Pieces[None]:
    track = np.frombuffer(trip.track, TRACK_POINT)
    fit = yield from fit_to_roads(track, Mode(trip.mode), atlas)
    refits.append(Refit(trip.pk, trip.start, trip.end, _changes(trip, track, fit)))


def _changes(trip: models.Trip, track: NDArray[np.void], fit: Fit | None) -> dict[str, Any]:
    if fit:
        return {"fitted": True, "path": line_ewkb(fit.path), "distance_m": fit.distance_m, "waypoints": fit.waypoints}
    if not trip.fitted:
        return {}
    path = drawn_path(track["lat_deg"], track["lon_deg"])
    return {"fitted": False, "path": line_ewkb(path), "distance_m": trip.track_distance_m, "waypoints": []}
