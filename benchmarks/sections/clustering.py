"""The comparisons in section 3.3.1 of Kirmse et al. 2011, which clusters raw stationary points, not visits."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from analysis.cli.files import read_history
from analysis.core.geo import to_xyz_m
from analysis.core.items import Reason
from analysis.core.places.clustering import NO_CLUSTER, ROUNDS, adaptive_radius, leader, mean_shift
from analysis.core.timeline.build import build_timeline
from analysis.geodata.world import offline_world
from base.pieces import finish
from benchmarks.bench import SHARED, Bench, say
from benchmarks.sections.accuracy import samples
from benchmarks.tables import Table, number
from ingest.columns import Points

FIXED = ROUNDS[-1]


class Comparison(NamedTuple):
    points: int
    iterations: float
    left_to_leader: float
    shifted_clusters: int
    leader_clusters: int
    adaptive_places: int
    fixed_places: int


def measure(bench: Bench) -> Iterator[Table]:
    lives = {file.name.partition(".")[0]: read_history([file]).points for file in samples("lives")}
    if lives:
        yield table({name: compare(stationary(points)) for name, points in lives.items()})
    else:
        say(f"Skipping clustering, as {SHARED} is not here")


def stationary(points: Points) -> Points:
    """Those that the filters keep and that fall within a visit."""
    timeline = build_timeline(points, offline_world())
    edges_ms = [edge for visit in timeline.visits for edge in (visit.start_ms, visit.end_ms)]
    return points[(np.searchsorted(edges_ms, points.time_ms, "right") % 2 == 1) & (timeline.reasons == Reason.KEPT)]


def compare(points: Points) -> Comparison:
    xyz_m, accuracy_m = to_xyz_m(points.lat_deg, points.lon_deg), points.accuracy_m.astype(float)
    shifted = [mean_shift(xyz_m, accuracy_m, radius_m) for radius_m, _ in ROUNDS]
    adaptive = finish(adaptive_radius(xyz_m, accuracy_m, np.ones(len(points))))
    return Comparison(
        len(points),
        float(np.mean([one.iterations for one in shifted])),
        float(np.mean([one.left_to_leader for one in shifted])) / len(points),
        sum(len(np.unique(one.labels)) for one in shifted),
        sum(len(np.unique(leader(xyz_m, radius_m))) for radius_m, _ in ROUNDS),
        len(np.unique(adaptive[adaptive != NO_CLUSTER])),
        int((np.bincount(shifted[-1].labels) >= FIXED.min_size).sum()),
    )


def table(found: dict[str, Comparison]) -> Table:
    def against(ours: int, theirs: int) -> str:
        return f"{ours / theirs - 1:+.0%} ({ours:,} against {theirs:,})"

    each = found.values()
    rows = [
        ["stationary points", "", *(f"{one.points:,}" for one in each)],
        ["mean-shift iterations", "2.4", *(number(one.iterations) for one in each)],
        ["points left to leader", "3%", *(f"{one.left_to_leader:.1%}" for one in each)],
        [
            "clusters, against leader",
            "under −1%",
            *(against(one.shifted_clusters, one.leader_clusters) for one in each),
        ],
        ["places, adaptive against fixed", "+81%", *(against(one.adaptive_places, one.fixed_places) for one in each)],
    ]
    note = (
        f"Mean shift runs at each of {', '.join(number(radius_m) for radius_m, _ in ROUNDS)} m. "
        "Iterations are counted until the last point has settled. "
        f"Fixed means mean shift at {number(FIXED.radius_m)} m, with at least {number(FIXED.min_size)} points."
    )
    return Table("The paper's comparisons, on simulated lives", ["", "the paper", *found], rows, note)
