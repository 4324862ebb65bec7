"""Flights, from the points alone. Most show only as a silence that ends far away."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from analysis.core.geo import centre, distance_m
from analysis.core.items import Mode, Trip, Visit
from analysis.core.timeline.speed_filter import PATH_CLOCK_SLACK_S, TOP_SPEED_MPS
from analysis.core.timeline.steps import FLIGHT, UNDECIDED, Steps, runs
from analysis.core.timeline.tracks import BREAK_S
from analysis.core.timeline.visits import overlapping, positions_deg
from analysis.core.world import World
from base.times import HOUR_MS

SHORTEST_FLIGHT_M = 80_000.0
LONGEST_FLIGHT_S = 36 * 3600  # The far side of the world, with a change of planes.
AT_AIRPORT_M = 4000.0  # From a large airport's reference point to its farthest gate.
AIRPORT_SEARCH_M = 150_000.0  # Where the phone was off on the way to the airport too.
AIRBORNE_MPS = 105.0  # No train holds 380 km/h.
ROLLING_MPS = 35.0  # Take-off and landing belong to the flight.

# A silent step is a flight if it is this long and this fast, by how many of its ends are at an airport.
SILENT_FLIGHTS_M_MPS = {
    2: ((SHORTEST_FLIGHT_M, 25.0), (600_000.0, 10.0)),
    1: ((300_000.0, 70.0), (800_000.0, 25.0)),
    0: ((300_000.0, 85.0), (800_000.0, 36.0), (1_300_000.0, 25.0)),
}

LONGEST_WAIT_MS = 12 * HOUR_MS
LONGEST_TRANSFER_MS = 24 * HOUR_MS  # From a landing to the next take-off at that airport.
TERMINAL_M = 1500.0


def label_flights(steps: Steps, world: World) -> None:
    """Label the silent steps that only a plane explains, and the runs of fast steps that hold one or took off."""
    is_open = (steps.label == UNDECIDED) & (steps.metres <= TOP_SPEED_MPS * (steps.seconds + PATH_CLOCK_SLACK_S))
    for step in np.flatnonzero(is_open & (steps.metres >= SHORTEST_FLIGHT_M)).tolist():
        if _is_silent_flight(steps, step, world):
            steps.label[step] = FLIGHT
    is_fast = (is_open & (steps.speed_mps >= ROLLING_MPS)) | (steps.label == FLIGHT)
    is_airborne = (is_open & (steps.speed_mps >= AIRBORNE_MPS)) | (steps.label == FLIGHT)
    airborne_before = np.r_[0, np.cumsum(is_airborne)]
    fast_runs = runs(is_fast)
    for first, stop in fast_runs[np.diff(airborne_before[fast_runs]).ravel() > 0].tolist():
        if FLIGHT in steps.label[first:stop] or _is_logged_flight(steps, first, stop, world):
            _label_run(steps, first, stop, world)


def _is_logged_flight(steps: Steps, first: int, stop: int, world: World) -> bool:
    """One fast step is not enough: on a train, a phone may repeat an old position and then catch up."""
    metres = steps.metres[first:stop].sum()
    if metres < SHORTEST_FLIGHT_M:
        return False
    is_airborne = bool(metres >= AIRBORNE_MPS * steps.seconds[first:stop].sum())
    return is_airborne or (_is_at_airport(steps, first, world) and _is_at_airport(steps, stop, world))


def _is_silent_flight(steps: Steps, step: int, world: World) -> bool:
    if steps.seconds[step] > LONGEST_FLIGHT_S:
        return False
    ends = steps.position(step), steps.position(step + 1)
    metres, speed_mps = steps.metres[step], steps.speed_mps[step]
    at_airports = sum(world.airport_near(*end, AT_AIRPORT_M) is not None for end in ends)
    if any(metres >= least_m and speed_mps >= least_mps for least_m, least_mps in SILENT_FLIGHTS_M_MPS[at_airports]):
        return True
    midway = centre(*zip(*ends, strict=True))
    over_sea = not world.over_land(np.array([midway.lat_deg]), np.array([midway.lon_deg]))[0]
    return over_sea and speed_mps >= ROLLING_MPS


def _label_run(steps: Steps, first: int, stop: int, world: World) -> None:
    """Label a run of fast steps, less any ride to or from the airport, and cut it where the plane landed."""
    is_sure = (steps.label[first:stop] == FLIGHT) | (steps.speed_mps[first:stop] >= AIRBORNE_MPS)
    sure_first, sure_last = (first + np.flatnonzero(is_sure)[[0, -1]]).tolist()
    if steps.seconds[sure_first] > BREAK_S and _is_at_airport(steps, sure_first, world):
        first = sure_first
    if steps.seconds[sure_last] > BREAK_S and _is_at_airport(steps, sure_last + 1, world):
        stop = sure_last + 1
    steps.label[first:stop] = FLIGHT
    for point in range(first + 1, stop):
        is_between_silences = steps.metres[point - 1 : point + 1].min() >= SHORTEST_FLIGHT_M
        had_time_to_land = steps.speed_mps[point - 1 : point + 1].min() < 2 * AIRBORNE_MPS
        steps.starts_trip[point] = is_between_silences and had_time_to_land and _is_at_airport(steps, point, world)


def _is_at_airport(steps: Steps, point: int, world: World) -> bool:
    return world.airport_near(*steps.position(point), AT_AIRPORT_M) is not None


def airport_code(lat_deg: float, lon_deg: float, world: World) -> str:
    """The airport of a flight that begins or ends at a position, or nothing if there is none in reach."""
    for within_m in (AT_AIRPORT_M, AIRPORT_SEARCH_M):
        if airport := world.airport_near(lat_deg, lon_deg, within_m):
            return airport.code
    return ""


def find_flown_over(stays: NDArray, fixes: NDArray, world: World) -> NDArray[np.bool_]:
    """Stays that were reached and left at a plane's speed, away from any airport: a receiver repeating its last fix."""
    before, after = fixes.take(stays["first"] - 1, mode="clip"), fixes.take(stays["last"] + 1, mode="clip")
    first, last = fixes.take(stays["first"]), fixes.take(stays["last"])
    flown_over = _is_airborne(before, first) & _is_airborne(last, after)
    for stay in np.flatnonzero(flown_over):
        lat_deg, lon_deg = (deg.item() for deg in positions_deg(stays[stay : stay + 1]))
        is_brief = stays["end_ms"][stay] - stays["start_ms"][stay] < HOUR_MS
        flown_over[stay] = is_brief and world.airport_near(lat_deg, lon_deg, AT_AIRPORT_M) is None
    return flown_over


def _is_airborne(earlier: NDArray, later: NDArray) -> NDArray[np.bool_]:
    metres = np.sqrt(sum((later[axis] - earlier[axis]) ** 2 for axis in "xyz"))
    seconds = (later["time_ms"] - earlier["time_ms"]) / 1000
    return metres - earlier["accuracy_m"] - later["accuracy_m"] > AIRBORNE_MPS * seconds


def mark_airport_waits(visits: list[Visit], trips: Sequence[Trip], world: World) -> None:
    """Give the visits just before and after each flight their airport, in place."""
    flights = [trip for trip in trips if trip.mode == Mode.FLIGHT]
    transfers = {
        time_ms
        for landed, leaving in pairwise(flights)
        if landed.to_airport == leaving.from_airport and leaving.start_ms - landed.end_ms <= LONGEST_TRANSFER_MS
        for time_ms in (landed.end_ms, leaving.start_ms)
    }
    for flight in flights:
        after = overlapping(visits, flight.start_ms, flight.end_ms).start
        sides = (
            (flight.from_airport, flight.start_ms, range(after - 1, -1, -1)),
            (flight.to_airport, flight.end_ms, range(after, len(visits))),
        )
        for code, time_ms, outwards in sides:
            within_ms = LONGEST_TRANSFER_MS if time_ms in transfers else LONGEST_WAIT_MS
            for index in _waits(visits, outwards, code, time_ms, within_ms, world):
                visits[index] = replace(visits[index], airport=code)


def _waits(
    visits: list[Visit], outwards: range, code: str, time_ms: int, within_ms: int, world: World
) -> Iterator[int]:
    """The visit next to a flight, if it is at the airport, and those beyond it in the same terminal."""
    for index in outwards:
        visit, gate = visits[index], visits[outwards[0]]
        airport = world.airport_near(visit.lat_deg, visit.lon_deg, AT_AIRPORT_M)
        in_terminal = distance_m(visit.lat_deg, visit.lon_deg, gate.lat_deg, gate.lon_deg) <= TERMINAL_M
        farthest_ms = max(abs(visit.start_ms - time_ms), abs(visit.end_ms - time_ms))
        if airport is None or airport.code != code or not in_terminal or farthest_ms > within_ms:
            return
        yield index
