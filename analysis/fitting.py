"""Which roads a trip is fitted to, and by which method: a region's roads, or else those of the person's squares."""

from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from analysis.core.commutes.evidence import is_sharp, usable
from analysis.core.commutes.road_fit import NETWORKS, Fit, fit_trip
from analysis.core.commutes.road_match import is_dense, match_trip
from analysis.core.items import Mode
from analysis.map_areas.visited import line_of
from base.pieces import Pieces
from roads.atlas import Atlas

if TYPE_CHECKING:
    from roads.network.joined import Network

DETOUR_FACTOR = 1.1


def fit_to_roads(track: NDArray[np.void], mode: Mode, atlas: Atlas) -> Pieces[Fit | None]:
    """A region's own router takes waypoints one by one, and may put one on the wrong side of a dual carriageway.

    So a route that needed any is checked against the region's network, which weighs them all at once.
    """
    if mode not in NETWORKS:
        return None
    line, is_sparse = line_of(points := usable(track)), not is_dense(points)
    routed = fit_trip(track, mode, atlas.route) if is_sparse else None
    if routed and not routed.waypoints:
        return routed
    for reading in atlas.region_networks(line):
        network = yield from reading
        if network and (fit := _on_network(track, mode, network)):
            return routed if routed and routed.distance_m <= DETOUR_FACTOR * fit.distance_m else fit
        if not network and not is_sparse:  # It is too long for one.
            routed = fit_trip(track, mode, atlas.route)
    if routed:
        return routed
    network = yield from atlas.square_network(line)
    return _on_network(track, mode, network) if network else None


def _on_network(track: NDArray[np.void], mode: Mode, network: "Network") -> Fit | None:
    """A dense track is matched. A sparse one is routed, and matched only if no route gets to its sharp points."""
    if is_dense(points := usable(track)):
        return match_trip(track, mode, network.match)
    fit = fit_trip(track, mode, network.route)
    return match_trip(track, mode, network.match) if fit is None and is_sharp(points).any() else fit
