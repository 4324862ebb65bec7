"""Fits stored trips to the installed roads, a few at a time, the newest first.

A trip waits for a fit when it is new, when the algorithm is, and when a region that it lies in has come or gone.
"""

from collections.abc import Sequence
from datetime import datetime
from time import monotonic
from typing import Any, NamedTuple

import numpy as np
from django.contrib.gis.geos import Polygon
from django.db.models import Q, QuerySet

from analysis import models
from analysis.core.commutes.road_fit import NETWORKS, FindPath, fit_trip
from analysis.core.geo import drawn_path
from analysis.core.items import TRACK_POINT, Mode
from analysis.events import timeline_changed
from analysis.models.progress import ALGORITHM_VERSION
from analysis.models.timeline import UNFITTED
from analysis.store.rows import line_ewkb
from base.times import EARLIEST_MS, from_ms
from roads.installed import installed_atlas, installed_bounds

STEP_S = 1.0  # Then other people's work gets its turn.
MOST_TRIPS_A_STEP = 500
MOST_CHECKS_A_STEP = 5000
REGION_MARGIN_DEG = 0.05  # A trip may begin some way from the nearest road.


class Refit(NamedTuple):
    trip_id: int
    start: datetime
    end: datetime
    changes: dict[str, Any]  # Empty if the trip had no fit and still has none.


def first_fit_version() -> int:
    """Without regions, a new trip has nothing to wait for."""
    return UNFITTED if installed_bounds() else ALGORITHM_VERSION


def waiting_trips(owner_id: int) -> QuerySet[models.Trip]:
    trips = models.Trip.objects.filter(owner_id=owner_id, fit_version__lt=ALGORITHM_VERSION)
    return trips.order_by("fit_version", "-start")


def is_fitting_done(owner_id: int) -> bool:
    return _knows_regions(owner_id) and not waiting_trips(owner_id).exists()


def fit_some(owner_id: int) -> list[Refit]:
    """Needs no lock: a trip's track never changes, and storing the fit of a trip that is gone does nothing."""
    router, deadline_s = installed_atlas(owner_id).route, monotonic() + STEP_S
    if not _knows_regions(owner_id):  # After the atlas, so that no fit rests on a region whose going would be missed.
        return []
    refits = []
    for trip in waiting_trips(owner_id).defer("path", "waypoints")[:MOST_TRIPS_A_STEP]:
        refits.append(Refit(trip.pk, trip.start, trip.end, _changes(trip, router)))
        if monotonic() > deadline_s:
            break
    return refits


def store_fits(owner_id: int, refits: Sequence[Refit]) -> None:
    trips = models.Trip.objects.filter(owner_id=owner_id)
    trips.filter(pk__in=[refit.trip_id for refit in refits]).update(fit_version=ALGORITHM_VERSION)
    changed = [refit for refit in refits if refit.changes and trips.filter(pk=refit.trip_id).update(**refit.changes)]
    if changed:
        timeline_changed.announce(owner_id, min(one.start for one in changed), max(one.end for one in changed))
    if not _knows_regions(owner_id):
        _note_regions(owner_id)
        _check_some_trips(owner_id)


def _knows_regions(owner_id: int) -> bool:
    known = dict(models.KnownRegion.objects.filter(owner_id=owner_id).values_list("build", "unchecked_from"))
    return known == dict.fromkeys(installed_bounds())


def _note_regions(owner_id: int) -> None:
    installed, known = installed_bounds(), models.KnownRegion.objects.filter(owner_id=owner_id)
    earliest = from_ms(EARLIEST_MS)
    known.filter(removed=False).exclude(build__in=installed).update(removed=True, unchecked_from=earliest)
    known.bulk_create(
        models.KnownRegion(owner_id=owner_id, build=build, bounds=installed[build], unchecked_from=earliest)
        for build in installed.keys() - set(known.values_list("build", flat=True))
    )


def _check_some_trips(owner_id: int) -> None:
    """Of the next trips in time, have those wait that lie in a region which has come or gone."""
    regions = models.KnownRegion.objects.filter(owner_id=owner_id, unchecked_from__isnull=False)
    if not (changed := list(regions)):
        return
    start = min(region.unchecked_from for region in changed if region.unchecked_from)
    trips = models.Trip.objects.filter(owner_id=owner_id, start__gte=start)
    end = trips.order_by("start").values_list("start", flat=True)[MOST_CHECKS_A_STEP:].first()
    inside = Q(*(("path__bboverlaps", box) for region in changed for box in _boxes(*region.bounds)), _connector=Q.OR)
    (trips.filter(start__lt=end) if end else trips).filter(inside, mode__in=NETWORKS).update(fit_version=UNFITTED)
    if end is None:
        regions.filter(removed=True).delete()
    regions.update(unchecked_from=end)


def _boxes(west: float, south: float, east: float, north: float) -> list[Polygon]:
    """A path's longitudes run on past the date line."""
    west, south = west - REGION_MARGIN_DEG, south - REGION_MARGIN_DEG
    east, north = east + REGION_MARGIN_DEG, north + REGION_MARGIN_DEG
    return [Polygon.from_bbox((west + turn_deg, south, east + turn_deg, north)) for turn_deg in (-360, 0, 360)]


def _changes(trip: models.Trip, router: FindPath) -> dict[str, Any]:
    track = np.frombuffer(trip.track, TRACK_POINT)
    if fit := fit_trip(track, Mode(trip.mode), router):
        return {"fitted": True, "path": line_ewkb(fit.path), "distance_m": fit.distance_m, "waypoints": fit.waypoints}
    if not trip.fitted:
        return {}
    path = drawn_path(track["lat_deg"], track["lon_deg"])
    return {"fitted": False, "path": line_ewkb(path), "distance_m": trip.track_distance_m, "waypoints": []}
