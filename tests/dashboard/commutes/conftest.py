from datetime import timedelta
from types import SimpleNamespace

import numpy as np
import pytest

from base.times import MINUTE_MS, from_ms
from dashboard.commutes import api, views
from ingest.columns import Points
from simulation import THRIFTY
from tests.analysis.stored import install_town, send, simulated


@pytest.fixture
def set_now(monkeypatch):
    def at(moment):
        for module in (api, views):
            monkeypatch.setattr(module, "timezone", SimpleNamespace(now=lambda: moment))

    return at


@pytest.fixture
def life():
    """Four weeks of driving to an office, from Monday 23 March 2026."""
    return simulated(28, THRIFTY.faultless())[0]


@pytest.fixture
def points():
    return simulated(28, THRIFTY.faultless())[1]


@pytest.fixture
def commuter(transactional_db, ada, life, points, set_now):
    send(ada, points)
    set_now(from_ms(life.end_ms) - timedelta(hours=1))
    return ada


@pytest.fixture
def town_roads(transactional_db, settings, tmp_path, tmp_path_factory):
    settings.CACHE_DIR = tmp_path / "cache"
    install_town(tmp_path_factory)


@pytest.fixture
def set_out(transactional_db, ada, life, points, set_now):
    """Ada's history up to her last drive to work by the usual route. Then she stands still a third of the way."""
    trip = [trip for trip in life.commutes if trip.route_id.endswith("to_work-0") and not trip.halt_ms][-1]

    def held_up_for(minutes):
        halt_ms = trip.start_ms + (trip.end_ms - trip.start_ms) // 3
        times_ms = np.arange(trip.start_ms - 5 * MINUTE_MS, halt_ms + minutes * MINUTE_MS, 30_000)
        under_way = Points.of(times_ms, *life.positions(np.minimum(times_ms, halt_ms)), accuracy_m=10)
        send(ada, Points.concatenate([points[points.time_ms < times_ms[0]], under_way]))
        set_now(now := from_ms(times_ms[-1] + 1000))
        return now

    return held_up_for
