"""Which roads a trip is fitted to: a region's, or else those of the person's squares."""

import numpy as np
from numpy.typing import NDArray

from analysis.core.commutes.evidence import usable
from analysis.core.commutes.road_fit import NETWORKS, Fit, fit_trip
from analysis.core.items import Mode
from analysis.map_areas.visited import line_of
from base.pieces import Pieces
from roads.atlas import Atlas


def fit_to_roads(track: NDArray[np.void], mode: Mode, atlas: Atlas) -> Pieces[Fit | None]:
    if mode not in NETWORKS:
        return None
    if fit := fit_trip(track, mode, atlas.route):
        return fit
    network = yield from atlas.network_along(line_of(usable(track)))
    return fit_trip(track, mode, network.route) if network else None
