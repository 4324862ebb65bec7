"""What a point of a given accuracy says about a path that passes it at some distance."""

import numpy as np
from numpy.typing import NDArray

VAGUEST_M = 300.0  # A vaguer point is near several roads, and tells none from another.
SIGMAS_PER_ACCURACY = 1.5  # Phones report the radius that holds 68% of their fixes.
MAP_ERROR_M = 10.0  # A road is drawn as its middle, and not exactly.
TOLERATED_SIGMAS = 3.0
TAIL_DEGREES = 4  # Of Student's distribution: phones are far off much more often than a normal one allows.


def sigma_m(accuracy_m: NDArray) -> NDArray:
    return np.hypot(accuracy_m.astype(float) / SIGMAS_PER_ACCURACY, MAP_ERROR_M)


def surprise(sigmas: NDArray) -> NDArray:
    """How unlikely a point so many sigmas off the path is, as a negative logarithm."""
    return (TAIL_DEGREES + 1) / 2 * np.log1p(sigmas**2 / TAIL_DEGREES)
