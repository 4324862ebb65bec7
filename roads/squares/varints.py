"""Protocol Buffers' whole numbers, in which both an archive's directories and a tile's features are written."""

import numpy as np
from numpy.typing import NDArray


def varints(content: bytes) -> tuple[NDArray[np.int64], NDArray[np.int64]]:
    """The numbers, and the offset at which each begins. Raises ValueError if the last is cut short."""
    octets = np.frombuffer(content, np.uint8)
    if octets.size and octets[-1] >= 0x80:
        raise ValueError("A number is cut short.")
    bounds = np.r_[0, np.flatnonzero(octets < 0x80) + 1]
    starts = bounds[:-1]
    shifts = 7 * (np.arange(octets.size) - np.repeat(starts, np.diff(bounds)))
    return np.add.reduceat((octets & 0x7F).astype(np.int64) << shifts, starts), starts
