"""The paths that someone is known to take between two places, from all their candidates together.

A handful of vague points does not show which path one of them took, but it does choose among a few known paths.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from analysis.core.commutes.candidates import Candidate
from analysis.core.commutes.evidence import TOLERATED_SIGMAS, VAGUEST_M, sigma_m, surprise
from analysis.core.plane import Plane, Positions, nearest, reach_m

CELL_M = 8.0  # Points are pooled by cell, so that a decade on one road costs little more than a month.
BEND_SHARE = 0.15  # How far the road typically strays from the middle of an unfitted step, as a share of its length.
MOST_SIGHTINGS = 40  # Of one candidate. More would be neighbours, which share their errors.
MOST_WITNESSES = 150
MOST_OPTIONS = 32
WORST_SURPRISE = 8.0  # Any point can be plain wrong...
NEW_PATH_SURPRISE = 12.0  # ...so it takes more than one to prove another path.


class KnownPath:
    def __init__(self, lon_lat_deg: NDArray, fitted: bool, plane: Plane) -> None:
        self.line = plane.line(lon_lat_deg)
        self.lon_lat_deg, self.fitted = lon_lat_deg, fitted
        self.length_m = max(reach_m(self.line)[-1], 1.0)
        self.most_doubt_m = 0.0 if fitted else BEND_SHARE * np.abs(np.diff(self.line)).max()

    def offsets_m(self, positions: Positions) -> tuple[NDArray, NDArray]:
        """How far each position is from the line, and how far the true path may be from the line there."""
        near = nearest(positions, self.line)
        if self.fitted:
            return near.off_m, np.zeros(len(positions))
        corners_m = reach_m(self.line)
        ahead = corners_m.searchsorted(near.along_m).clip(1, len(corners_m) - 1)
        to_corners_m2 = (near.along_m - corners_m[ahead - 1]) * (corners_m[ahead] - near.along_m)
        return near.off_m, 2 * BEND_SHARE * np.sqrt(to_corners_m2.clip(0))


class Match(NamedTuple):
    """For each candidate, how well a path explains its points."""

    surprise: NDArray
    off_count: NDArray


class Sightings:
    """The usable points of some candidates."""

    def __init__(self, candidates: Sequence[Candidate], plane: Plane) -> None:
        tracks = [candidate.track[:: len(candidate.track) // MOST_SIGHTINGS + 1] for candidate in candidates]
        points = np.frombuffer(b"".join(track.tobytes() for track in tracks), tracks[0].dtype)
        is_usable = points["accuracy_m"] <= VAGUEST_M
        self.count = len(candidates)
        self.candidate = np.repeat(np.arange(self.count), [len(track) for track in tracks])[is_usable]
        self.sigma_m = sigma_m(points["accuracy_m"][is_usable])
        self.cells, self.cell = np.unique(
            np.round(plane.track(points[is_usable]) / CELL_M) * CELL_M, return_inverse=True
        )

    def judge(self, path: KnownPath) -> Match:
        off_m, doubt_m = (values[self.cell] for values in path.offsets_m(self.cells))
        spread_m = np.hypot(self.sigma_m, doubt_m)
        # A path that is vague, or long, passes near more points by chance.
        surprises = np.minimum(surprise(off_m / spread_m) + np.log(spread_m / self.sigma_m), WORST_SURPRISE)
        return Match(
            np.bincount(self.candidate, surprises + np.log(path.length_m), self.count),
            np.bincount(self.candidate, off_m > TOLERATED_SIGMAS * spread_m, self.count),
        )


def known_paths(candidates: Sequence[Candidate], plane: Plane) -> list[KnownPath]:
    """The few among the candidates' own paths that together explain all their points best."""
    witnesses = _best_observed(candidates, MOST_WITNESSES)
    options = [
        KnownPath(candidate.path, candidate.fitted, plane) for candidate in _best_observed(witnesses, MOST_OPTIONS)
    ]
    sightings = Sightings(witnesses, plane)
    surprises = np.array([sightings.judge(path).surprise for path in options])
    return [options[index] for index in _fewest_that_explain(surprises)]


def likeliest_paths(candidates: Sequence[Candidate], paths: Sequence[KnownPath], plane: Plane) -> list[KnownPath]:
    """For each candidate a known path, where in doubt the most used; or its own, if its points show it left them."""
    sightings = Sightings(candidates, plane)
    surprises, off_counts = map(np.array, zip(*map(sightings.judge, paths), strict=True))
    uses = np.bincount(surprises.argmin(axis=0), minlength=len(paths))
    choices = (surprises - np.log1p(uses)[:, None]).argmin(axis=0)
    taken = [paths[choice] for choice in choices]
    for index in np.flatnonzero(off_counts[choices, np.arange(len(candidates))] > 1).tolist():
        own = KnownPath(candidates[index].path, candidates[index].fitted, plane)
        if (
            Sightings([candidates[index]], plane).judge(own).surprise[0] + NEW_PATH_SURPRISE
            < surprises[choices[index], index]
        ):
            taken[index] = own
    return taken


def _best_observed(candidates: Sequence[Candidate], count: int) -> list[Candidate]:
    """The best of each of so many stretches of time, since routes change over the years."""
    stretches = np.array_split(np.arange(len(candidates)), min(count, len(candidates)))
    return [
        max(candidates[rows[0] : rows[-1] + 1], key=lambda candidate: (candidate.fitted, len(candidate.track)))
        for rows in stretches
    ]


def _fewest_that_explain(surprises: NDArray) -> list[int]:
    """Rows (paths) that keep the sum of each column's (candidate's) least surprise low, at a price for each row."""

    def cost(rows: list[int]) -> float:
        return surprises[rows].min(axis=0).sum() + NEW_PATH_SURPRISE * len(rows)

    def best_to_add(rows: list[int]) -> int:
        return int(np.minimum(surprises, surprises[rows].min(axis=0, initial=np.inf)).sum(axis=1).argmin())

    chosen = [best_to_add([])]
    while True:
        fewer = [[row for row in chosen if row != dropped] for dropped in chosen]
        options = [[*rows, best_to_add(rows)] for rows in (chosen, *fewer)]
        best = min(options + [rows for rows in fewer if rows], key=cost)
        if cost(best) >= cost(chosen):
            return chosen
        chosen = best
