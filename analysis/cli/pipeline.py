"""The steps that the workers take, on arrays and all at once."""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from analysis.cli.files import History
from analysis.core.commutes.candidates import FittedTrip, home_work_pairs
from analysis.core.commutes.routes import Commute, find_commutes
from analysis.core.geo import drawn_path
from analysis.core.items import Position, Timeline, Trip, Visit
from analysis.core.places.find import find_places
from analysis.core.places.items import Places
from analysis.core.places.vague import shown_at
from analysis.core.places.visit_columns import VisitColumns
from analysis.core.timeline.build import build_timeline
from analysis.fitting import fit_to_roads
from analysis.geodata.airports import airport_name
from analysis.geodata.world import offline_world
from analysis.map_areas.visited import line_of, squares_crossed, visited_squares
from analysis.naming import namer_for
from base.pieces import finish
from roads.atlas import Atlas
from roads.mercator import Tile
from roads.squares.grid import SQUARE_ZOOM, Squares


@dataclass(frozen=True)
class Analysed:
    timeline: Timeline
    places: Places
    commutes: list[Commute]


def analyse(history: History, atlas: Atlas, copy_squares: Callable[[set[Tile]], Squares] | None = None) -> Analysed:
    timeline = build_timeline(
        history.points,
        offline_world(),
        software=history.software,
        reported_visits=history.visits,
        reported_trips=history.trips,
    )
    if copy_squares:
        atlas = atlas.with_squares(copy_squares(_local_squares(timeline)))
    visits = VisitColumns.of(timeline.visits)
    places = finish(
        find_places(visits, reported_places=history.places, namer=namer_for(atlas), airport_name=airport_name)
    )
    fitted = [_fitted(trip, atlas) for trip in timeline.trips]
    trips = [replace(trip, distance_m=fit.distance_m) for trip, fit in zip(timeline.trips, fitted, strict=True)]
    shown = replace(timeline, visits=_as_shown(timeline.visits, places), trips=trips)
    return Analysed(shown, places, find_commutes(home_work_pairs(visits, places), fitted))


def _as_shown(visits: list[Visit], places: Places) -> list[Visit]:
    centres = {number: Position(place.lat_deg, place.lon_deg) for place in places.places for number in place.visits}
    return [
        replace(visit, **shown_at(visit, Position(visit.lat_deg, visit.lon_deg), centres.get(number))._asdict())
        for number, visit in enumerate(visits)
    ]


def _local_squares(timeline: Timeline) -> set[Tile]:
    """No map is drawn, so the wide squares are not needed."""
    visits_deg = np.array([(visit.lon_deg, visit.lat_deg) for visit in timeline.visits])
    crossed = (squares_crossed(trip.mode, trip.distance_m, line_of(trip.track)) for trip in timeline.trips)
    needed = visited_squares(visits_deg, set().union(*crossed))
    return {square for square in needed if square.zoom == SQUARE_ZOOM}


def _fitted(trip: Trip, atlas: Atlas) -> FittedTrip:
    fit = finish(fit_to_roads(trip.track, trip.mode, atlas))
    path = fit.path if fit else drawn_path(trip.track["lat_deg"], trip.track["lon_deg"])
    distance_m = (fit or trip).distance_m
    return FittedTrip(
        trip.start_ms, trip.end_ms, trip.mode, distance_m, trip.start_zone, fit is not None, trip.track, path
    )
