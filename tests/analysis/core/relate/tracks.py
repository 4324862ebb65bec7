"""Series on a metre grid, so that the answers can be worked out by hand."""

import numpy as np

from analysis.core.relate.clock import Series

WITHIN_M = 100


def along_a_line(metres, ticks_a_day=None):
    """NaN is unknown. A flat list is one day, unless `ticks_a_day` cuts it up."""
    metres = np.asarray(metres, float)
    metres = metres.reshape(-1, ticks_a_day or metres.shape[-1])
    return Series(np.arange(len(metres)), np.stack([metres, 0 * metres, 0 * metres], axis=-1))
