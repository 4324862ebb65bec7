"""Which roads a trip is fitted to, and by which method: a region's roads, or else those of the person's squares."""

import numpy as np
from numpy.typing import NDArray

from analysis.core.commutes.evidence import is_sharp, usable
from analysis.core.commutes.road_fit import NETWORKS, Fit, fit_trip
from analysis.core.commutes.road_match import is_dense, match_trip
from analysis.core.items import Mode
from analysis.map_areas.visited import line_of
from base.pieces import Pieces
from roads.atlas import Atlas


def fit_to_roads(track: NDArray[np.void], mode: Mode, atlas: Atlas) -> Pieces[Fit | None]:
    """A dense track is matched. A sparse one is routed, and matched only if no route gets to its sharp points."""
    if mode not in NETWORKS:
        return None
    line, is_routed = line_of(points := usable(track)), not is_dense(points)
    is_matched = not is_routed or is_sharp(points).any()
    if is_routed and (fit := fit_trip(track, mode, atlas.route)):
        return fit
    for reading in atlas.region_networks(line) if is_matched else ():
        network = yield from reading
        # A region's router also reaches further than a network, which holds only so many tiles.
        if fit := match_trip(track, mode, network.match) if network else fit_trip(track, mode, atlas.route):
            return fit
    network = yield from atlas.square_network(line)
    if network and is_routed and (fit := fit_trip(track, mode, network.route)):
        return fit
    return match_trip(track, mode, network.match) if network and is_matched else None
