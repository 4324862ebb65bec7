"""A small herd of simulated collared deer, for a study."""

from datetime import datetime

import numpy as np
from numpy.typing import NDArray

from simulation.files import iso_times
from simulation.geography import Site

STEP_MS = 30 * 60_000
RANGE_M = 300.0
PERSISTENCE = 0.9  # How much of its distance from the middle of its range an animal keeps at each step.
WARY_M = 350.0
MISSED_SHARE = 0.03


def herd_csv(site: Site, end: datetime, days: int = 30, seed: int = 0) -> str:
    """Six deer west of a site. Bracken, Fern and Moss keep together, Flint avoids Thorn, and Willow ignores all."""
    rng = np.random.default_rng(seed)
    steps = days * 86_400_000 // STEP_MS
    time_ms = (int(end.timestamp() * 1000) // STEP_MS - np.arange(steps)[::-1]) * STEP_MS
    group_m = _wander(steps, rng)
    tracks_m = {name: group_m + 0.12 * _wander(steps, rng) for name in ("Bracken", "Fern", "Moss")}
    tracks_m["Willow"] = _wander(steps, rng) + np.array([200, 250])
    tracks_m["Thorn"] = _wander(steps, rng) + np.array([500, -300])
    tracks_m["Flint"] = _kept_away(_wander(steps, rng) + np.array([550, -350]), tracks_m["Thorn"])
    lines = ["individual-local-identifier,timestamp,location-lat,location-long"]
    for name, track_m in tracks_m.items():
        is_fixed = rng.random(steps) > MISSED_SHARE
        fixes_deg = site.degrees(track_m + rng.normal(0, 8, (steps, 2)) - (7000, 0))[is_fixed].tolist()
        rows = zip(iso_times(time_ms[is_fixed]), fixes_deg, strict=True)
        lines += [f"{name},{time},{lat:.6f},{lon:.6f}" for time, (lat, lon) in rows]
    return "\n".join(lines) + "\n"


def _wander(steps: int, rng: np.random.Generator) -> NDArray:
    track_m = rng.normal(0, RANGE_M * np.sqrt(1 - PERSISTENCE**2), (steps, 2))
    for step in range(1, steps):
        track_m[step] += PERSISTENCE * track_m[step - 1]
    return track_m


def _kept_away(track_m: NDArray, feared_m: NDArray) -> NDArray:
    apart_m = track_m - feared_m
    return feared_m + apart_m * np.maximum(1, WARY_M / np.linalg.norm(apart_m, axis=1, keepdims=True))
