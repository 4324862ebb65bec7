"""The steps that the workers take, on arrays and all at once."""

from dataclasses import dataclass, replace

from analysis.cli.files import History
from analysis.core.commutes.candidates import FittedTrip, placed_visits, visit_pairs
from analysis.core.commutes.road_fit import fit_trip
from analysis.core.commutes.routes import Commute, find_commutes
from analysis.core.geo import drawn_path
from analysis.core.items import Timeline, Trip
from analysis.core.places.find import find_places
from analysis.core.places.items import Places
from analysis.core.places.visit_columns import VisitColumns
from analysis.core.timeline.build import build_timeline
from analysis.geodata.airports import airport_name
from analysis.geodata.world import offline_world
from analysis.naming import namer_for
from base.pieces import finish
from roads.atlas import Atlas


@dataclass(frozen=True)
class Analysed:
    timeline: Timeline
    places: Places
    commutes: list[Commute]


def analyse(history: History, atlas: Atlas) -> Analysed:
    timeline = build_timeline(
        history.points,
        offline_world(),
        software=history.software,
        reported_visits=history.visits,
        reported_trips=history.trips,
    )
    visits = VisitColumns.of(timeline.visits)
    places = finish(
        find_places(visits, reported_places=history.places, namer=namer_for(atlas), airport_name=airport_name)
    )
    fitted = [_fitted(trip, atlas) for trip in timeline.trips]
    trips = [replace(trip, distance_m=fit.distance_m) for trip, fit in zip(timeline.trips, fitted, strict=True)]
    to_and_from_work = [pair for pair in visit_pairs(placed_visits(visits, places)) if pair.direction]
    return Analysed(replace(timeline, trips=trips), places, find_commutes(to_and_from_work, fitted))


def _fitted(trip: Trip, atlas: Atlas) -> FittedTrip:
    fit = fit_trip(trip.track, trip.mode, atlas.route)
    path = fit.path if fit else drawn_path(trip.track["lat_deg"], trip.track["lon_deg"])
    distance_m = (fit or trip).distance_m
    return FittedTrip(
        trip.start_ms, trip.end_ms, trip.mode, distance_m, trip.start_zone, fit is not None, trip.track, path
    )
