"""Outings by every mode, from one rest to the next, and what all kinds of phone and logger make of them."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from analysis.core.items import Mode, Position
from ingest.columns import Points, Source
from simulation.phones import ERRORS, METRES_PER_DEGREE
from simulation.vehicles import RIDES, STROLL, Way, between, pick, ride, steady, there_and_back

REST_S = 1500.0
INLAND = Position(48.2, 1.7)

# The rides of one outing, and how common it is. Walks and waits are put around them.
PLANS: dict[tuple[Mode, ...], float] = {
    (Mode.WALK,): 20,
    (Mode.RUN,): 5,
    (Mode.CYCLE,): 27,
    (Mode.DRIVE,): 42,
    (Mode.RAIL,): 8,
    (Mode.BOAT,): 2,
    (Mode.DRIVE, Mode.DRIVE): 5,
    (Mode.RAIL, Mode.RAIL): 2,
    (Mode.DRIVE, Mode.RAIL): 1,
    (Mode.RAIL, Mode.DRIVE): 1,
    (Mode.CYCLE, Mode.RAIL): 1.5,
    (Mode.RAIL, Mode.CYCLE): 1.5,
    (Mode.CYCLE, Mode.RAIL, Mode.CYCLE): 3.5,
    (Mode.DRIVE, Mode.BOAT, Mode.DRIVE): 1,
    (Mode.LIFT,): 0.5,
    (Mode.LIFT, Mode.SKI) * 3: 2,
}
ROUND_TRIP_SHARES = {Mode.WALK: 0.2, Mode.RUN: 0.6, Mode.CYCLE: 0.1, Mode.DRIVE: 0.04}
STEADY_SHARES = {Mode.WALK: 0.06, Mode.RUN: 0.2, Mode.CYCLE: 0.06, Mode.DRIVE: 0.06, Mode.RAIL: 0.06}

type Leg = tuple[Mode | None, Way]  # With no mode, a wait.


class Outing(NamedTuple):
    """The truth, at marks along the way."""

    time_s: NDArray
    position_m: NDArray  # East, north and up, shape (n, 3).
    is_covered: NDArray  # On the way to each mark, as is the mode.
    mode: NDArray  # Empty while waiting.

    def at(self, time_s: NDArray) -> NDArray:
        return np.column_stack([np.interp(time_s, self.time_s, axis) for axis in self.position_m.T])

    def spent(self, modes: Sequence[str], time_s: NDArray) -> NDArray:
        """The metres and the seconds that the person has spent in some modes, at each time."""
        metres = np.hypot(*np.diff(self.position_m[:, :2], axis=0).T)
        is_own = np.isin(self.mode[1:], modes)
        totals = (np.r_[0, np.cumsum(part * is_own)] for part in (metres, np.diff(self.time_s)))
        return np.array([np.interp(time_s, self.time_s, total) for total in totals])


@dataclass(frozen=True)
class Receiver:
    interval_s: float
    shares: tuple[float, float, float] = (1, 0, 0)  # Of GPS, Wi-Fi and cell fixes under the sky.
    irregularity: float = 0.1
    skips: float = 0.0  # The share of fixes that it leaves out at random.
    least_move_m: float = 0.0  # For a phone that reports by distance.
    gps_error: float = 1.0  # Times what is usual in the open.
    late_s: float = 0.0  # How far its timestamps are off.
    losses_per_hour: float = 0.0  # Silences of some minutes, in any mode. A carriage's walls make them more common.
    misses_ends: float = 0.0  # The chance that it is switched on late, and that it is switched off early.
    hears_networks: bool = False  # Where there is no sky.
    states_accuracy: bool = True
    altitude_error_m: float = 3.0  # NaN if it states no altitude.


def wait(seconds: float, is_covered: bool = False) -> Leg:
    return None, Way(np.array([seconds]), np.zeros(1), np.zeros(1), np.zeros(1), np.array([is_covered]))


def outing_of(legs: Sequence[Leg], rng: np.random.Generator) -> Outing:
    legs = [wait(0), wait(REST_S), *legs, wait(REST_S)]
    seconds, metres, turn_rad, climb_m, is_covered = map(np.concatenate, zip(*(way for _, way in legs), strict=True))
    sizes = [len(way.seconds) for _, way in legs]
    heading_rad = np.cumsum(turn_rad) + np.repeat(rng.uniform(0, 2 * np.pi, len(legs)), sizes)
    moves_m = np.column_stack([metres * np.sin(heading_rad), metres * np.cos(heading_rad), climb_m])
    mode = np.repeat([mode.value if mode else "" for mode, _ in legs], sizes)
    return Outing(np.cumsum(seconds), np.cumsum(moves_m, axis=0), is_covered, mode)


def any_outing(rng: np.random.Generator) -> Outing:
    plan = pick(PLANS, rng)
    is_steady = len(plan) == 1 and rng.random() < STEADY_SHARES.get(plan[0], 0)
    legs: list[Leg] = []
    for number, mode in enumerate(plan):
        way = steady(mode, rng) if is_steady else ride(pick(RIDES[mode], rng), rng)
        if len(plan) == 1 and rng.random() < ROUND_TRIP_SHARES.get(mode, 0):
            way = there_and_back(way)
        legs += [
            *_on_foot(mode, rng),
            wait(between((20, 420), rng) * (number > 0 or mode == Mode.RAIL), way.is_covered[0]),
            (mode, way),
        ]
    return outing_of(legs + _on_foot(plan[-1], rng), rng)


def _on_foot(beside: Mode, rng: np.random.Generator) -> list[Leg]:
    """Most trains are reached on foot, but a bicycle stands at the door."""
    if rng.random() > {Mode.RAIL: 0.65, Mode.DRIVE: 0.45}.get(beside, 0.12):
        return []
    way = ride((STROLL,), rng)
    marks = np.cumsum(way.seconds).searchsorted(between((60, 900), rng))
    return [(Mode.WALK, Way(*(column[: marks + 1] for column in way)))]


def any_receiver(rng: np.random.Generator) -> Receiver:
    is_phone = rng.random() < 0.55
    interval_s = between(pick({(2, 6): 2.5, (6, 40): 3, (40, 100): 3, (100, 400): 2.5}, rng), rng)
    mixes = {(1.0, 0.0, 0.0): 4.0, (0.8, 0.17, 0.03): 2.0, (0.45, 0.43, 0.12): 2.0, (0.17, 0.57, 0.26): 2.0}
    return Receiver(
        interval_s,
        shares=pick(mixes, rng) if is_phone and interval_s > 20 else (1, 0, 0),
        irregularity=float(rng.choice([0, 0.1, 0.5, 1])),
        skips=max(rng.uniform(-0.5, 0.5), 0),
        least_move_m=between((20, 500), rng) if is_phone and rng.random() < 0.2 else 0,
        gps_error=between((0.3, 2.5), rng),
        late_s=between((0.05, 2), rng),
        losses_per_hour=between((0.3, 8), rng) * (rng.random() < 0.6),
        misses_ends=0.04 if is_phone else 0.25,
        hears_networks=is_phone and rng.random() < 0.7,
        states_accuracy=rng.random() < (0.9 if is_phone else 0.2),
        altitude_error_m=between((1, 20), rng) if rng.random() < 0.6 else np.nan,
    )


def receive(
    outing: Outing, receiver: Receiver, rng: np.random.Generator, start_ms: int, origin: Position = INLAND
) -> Points:
    time_s = _fix_times(outing, receiver, rng)
    mark = outing.time_s.searchsorted(time_s).clip(1, len(outing.time_s) - 1)
    source = rng.choice(np.array(list(ERRORS), np.uint8), len(time_s), p=receiver.shares)
    is_covered, is_halted = (
        outing.is_covered[mark],
        (outing.position_m[mark] == outing.position_m[mark - 1]).all(axis=1),
    )
    source[is_covered] = np.where(is_halted[is_covered], Source.WIFI, Source.CELL)
    # With no sky, a receiver is heard from at some stations, if at all.
    at_open_station = is_halted & (rng.random(len(outing.time_s))[mark] < rng.uniform(-0.3, 1))
    is_sent = ~is_covered | at_open_station | (receiver.hears_networks & (rng.random(len(time_s)) < rng.random()))
    is_sent &= ~_is_lost(time_s, outing, receiver, rng) & (rng.random(len(time_s)) >= receiver.skips)
    time_s, source = time_s[is_sent], source[is_sent]

    time_ms = start_ms + np.rint(time_s).astype(np.int64) * 1000
    position_m = outing.at(np.rint(time_s) + rng.laplace(0, receiver.late_s / 2, len(time_s)))
    accuracy_m, grid_m = np.empty(len(time_s)), rng.uniform(0, 1e6, 2)
    for kind, errors in ERRORS.items():
        if (rows := np.flatnonzero(source == kind)).size:
            error_m, accuracy_m[rows] = errors(time_ms[rows], position_m[rows, :2] + grid_m, rng)
            if kind == Source.GPS:  # Now and then a reflection throws a fix far out.
                error_m *= receiver.gps_error * np.where(rng.random((len(rows), 1)) < 0.02, 4, 1)
                accuracy_m[rows] *= receiver.gps_error * between((0.7, 1.5), rng)
            position_m[rows, :2] += error_m
    knots = rng.standard_t(3, int(outing.time_s[-1] / 90) + 2)
    drift = np.interp(time_s / 90, np.arange(len(knots)), knots)
    altitude_m = 2000 + position_m[:, 2] + receiver.altitude_error_m * (drift + 0.3 * rng.standard_t(3, len(time_s)))
    lat_deg = origin.lat_deg + position_m[:, 1] / METRES_PER_DEGREE
    return Points.of(
        time_ms,
        lat_deg,
        origin.lon_deg + position_m[:, 0] / METRES_PER_DEGREE / np.cos(np.radians(lat_deg)),
        accuracy_m=accuracy_m if receiver.states_accuracy else np.nan,
        altitude_m=np.where(source == Source.GPS, altitude_m, np.nan),
    ).distinct()


def _fix_times(outing: Outing, receiver: Receiver, rng: np.random.Generator) -> NDArray:
    count = int(outing.time_s[-1] / receiver.interval_s)
    time_s = (np.arange(count) + receiver.irregularity * rng.random(count)) * receiver.interval_s
    if receiver.least_move_m:
        along_m = np.r_[0, np.cumsum(np.hypot(*np.diff(outing.at(time_s)[:, :2], axis=0).T))]
        is_due = np.diff(time_s // 600, prepend=-1) > 0
        time_s = time_s[is_due | (np.diff(along_m // receiver.least_move_m, prepend=-1) > 0)]
    return time_s


def _is_lost(time_s: NDArray, outing: Outing, receiver: Receiver, rng: np.random.Generator) -> NDArray[np.bool_]:
    is_lost = np.zeros(len(time_s), bool)
    moving_s = outing.time_s[-1] - 2 * REST_S
    for start_s in REST_S + rng.uniform(0, moving_s, rng.poisson(2 * receiver.losses_per_hour * moving_s / 3600)):
        if outing.mode[outing.time_s.searchsorted(start_s)] == Mode.RAIL.value or rng.random() < 1 / 2:
            is_lost |= (time_s > start_s) & (time_s < start_s + between((20, 500), rng))
    if rng.random() < receiver.misses_ends:
        is_lost |= time_s < REST_S + moving_s * rng.uniform(0, 0.3)
    if rng.random() < receiver.misses_ends:
        is_lost |= time_s > REST_S + moving_s * rng.uniform(0.7, 1)
    return is_lost
