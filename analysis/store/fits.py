"""Fits stored trips to the installed roads, a few at a time, the newest first."""

from collections.abc import Sequence
from datetime import datetime
from time import monotonic
from typing import Any, NamedTuple

import numpy as np
from django.db.models import Q, QuerySet

from analysis import models
from analysis.core.commutes.road_fit import Router, fit_trip
from analysis.core.geo import drawn_path
from analysis.core.items import TRACK_POINT, Mode
from analysis.events import timeline_changed
from analysis.store.rows import line_ewkb
from roads.installed import installed_atlas, roads_version

STEP_S = 1.0  # Then other people's work gets its turn.
MOST_TRIPS_A_STEP = 500


class Refit(NamedTuple):
    trip_id: int
    start: datetime
    end: datetime
    roads_version: str
    changes: dict[str, Any]  # Empty if the trip had no fit and still has none.


def waiting_trips(owner_id: int) -> QuerySet[models.Trip]:
    """Those that were never tried on the roads now installed."""
    version = roads_version()
    # Unlike "not equal", two ranges can use the index.
    return models.Trip.objects.filter(Q(roads_version__lt=version) | Q(roads_version__gt=version), owner_id=owner_id)


def fit_some(owner_id: int) -> list[Refit]:
    """Needs no lock: a trip's track never changes, and storing the fit of a trip that is gone does nothing."""
    version = roads_version()  # Before the atlas, so that a fit is never taken for newer than it is.
    router, deadline_s = installed_atlas().route, monotonic() + STEP_S
    refits = []
    for trip in waiting_trips(owner_id).defer("path", "waypoints").order_by("-start")[:MOST_TRIPS_A_STEP]:
        refits.append(Refit(trip.pk, trip.start, trip.end, version, _changes(trip, router)))
        if monotonic() > deadline_s:
            break
    return refits


def store_fits(owner_id: int, refits: Sequence[Refit]) -> None:
    if not refits:
        return
    trips = models.Trip.objects.filter(owner_id=owner_id)
    trips.filter(pk__in=[refit.trip_id for refit in refits]).update(roads_version=refits[0].roads_version)
    changed = [refit for refit in refits if refit.changes and trips.filter(pk=refit.trip_id).update(**refit.changes)]
    if changed:
        timeline_changed.announce(owner_id, changed[-1].start, changed[0].end)


def _changes(trip: models.Trip, router: Router) -> dict[str, Any]:
    track = np.frombuffer(trip.track, TRACK_POINT)
    if fit := fit_trip(track, Mode(trip.mode), router):
        return {"fitted": True, "path": line_ewkb(fit.path), "distance_m": fit.distance_m, "waypoints": fit.waypoints}
    if not trip.fitted:
        return {}
    path = drawn_path(track["lat_deg"], track["lon_deg"])
    return {"fitted": False, "path": line_ewkb(path), "distance_m": trip.track_distance_m, "waypoints": []}
