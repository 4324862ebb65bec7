import numpy as np
import pytest

from accounts import holdings
from analysis.models import LastSeen
from analysis.rebuild import rebuild
from base.times import DAY_MS, from_ms, to_ms
from ingest.batch import Batch
from ingest.columns import Points
from ingest.removal import withdraw_points
from ingest.writer import write_batch
from simulation import THRIFTY
from tests.analysis.stored import send, simulated

pytestmark = pytest.mark.usefixtures("transactional_db")


@pytest.fixture
def points():
    return simulated(14, THRIFTY.faultless())[1]


def last_seen():
    return list(LastSeen.objects.values_list("seen_at", "lat", "lon"))


def last_of(points):
    return [(from_ms(points.time_ms[-1]), points.lat_deg[-1], points.lon_deg[-1])]


@pytest.mark.parametrize("order", [[0, 1, 2], [2, 1, 0], [1, 2, 0]])
def test_it_is_the_newest_point_in_any_order_of_arrival_and_after_a_rebuild(ada, points, order):
    parts = np.array_split(np.arange(len(points)), 3)
    for part in order:
        send(ada, points[parts[part]])
    assert last_seen() == last_of(points)

    rebuild(ada.pk)
    assert last_seen() == last_of(points)


def test_it_keeps_what_the_phone_measured_and_no_more(ada, points):
    send(ada, Points.of(points.time_ms[:1], 48.1, 1.5, battery_percent=41))

    assert LastSeen.objects.values_list("accuracy_m", "battery_percent").get() == (None, 41)


def test_it_goes_with_its_point_at_once_and_then_falls_back(ada, points, workers):
    send(ada, points)
    cut_ms = int(points.time_ms[-1]) - 9 * DAY_MS
    workers.stop()

    with holdings.locked(ada.pk):
        holdings.forget(holdings.Selection(ada.pk, cut_ms, cut_ms + 10 * DAY_MS))
    assert last_seen() == []

    workers.start()
    assert last_seen() == last_of(points[points.time_ms < cut_ms])


def test_undoing_an_import_from_months_later_goes_back_to_the_point_before(ada, points):
    send(ada, points)
    later_ms = points.time_ms[-1] + 100 * DAY_MS
    write_batch(ada.pk, Batch(Points.of([later_ms], 48.1, 1.5)), import_id=7)
    assert to_ms(LastSeen.objects.get().seen_at) == later_ms

    withdraw_points(ada.pk, 7, 0, int(later_ms) + 1)

    assert last_seen() == last_of(points)
