import numpy as np
import pytest

from base.times import MINUTE_MS
from ingest.batch import Batch
from ingest.columns import Points
from ingest.writer import write_batch
from tests.dashboard.rows import ms

LAT, LON = 47.14, 9.52
DEGREES_PER_KM = 1 / 111.2


@pytest.fixture
def errand_day(transactional_db, ada):
    """4 March 2026, analysed: three stays 1.5 km apart with walks between, one wild point, and silence after 13:00."""
    minutes = np.arange(8 * 60, 13 * 60 + 1)
    north_km = np.interp(minutes, np.array([9, 9 + 1 / 3, 11, 11 + 1 / 3]) * 60, [0, 1.5, 1.5, 3])
    north_km[minutes == 10 * 60] = 80
    times_ms = ms("2026-03-04T00:00") + minutes * MINUTE_MS
    write_batch(ada.pk, Batch(Points.of(times_ms, LAT + north_km * DEGREES_PER_KM, LON, accuracy_m=8)))
    return "/day/2026-03-04/"
