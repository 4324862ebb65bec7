"""One position has many names at the date line and the poles. Every search by distance must take them as one."""

import numpy as np
import pytest
from django.db import connection

from analysis.models import Visit
from analysis.schedule import is_pending
from base.times import DAY_MS, MINUTE_MS
from ingest.columns import Points
from tests.analysis.stored import send

pytestmark = pytest.mark.django_db(transaction=True)

NOON_MS = 20_500 * DAY_MS + DAY_MS // 2


@pytest.fixture(autouse=True)
def indexes_as_on_a_large_table():
    with connection.cursor() as cursor:
        cursor.execute("SET enable_seqscan = off; SET enable_sort = off")
        yield
        cursor.execute("RESET enable_seqscan; RESET enable_sort")


@pytest.mark.parametrize(
    ("lat", "lons"), [(-16.8, (-180, 180)), (-16.8, (180, -180)), (-90, (0, 135)), (90, (-180, 20))]
)
def test_visits_under_two_names_for_one_position_share_a_place(ada, lat, lons):
    minutes = np.arange(60)
    inland_deg = np.sign(lat) * 1e-5 * (minutes % 2) * (abs(lat) == 90)  # At sea, one repeated position is rejected.
    for day, lon in enumerate(lons * 2):
        send(ada, Points.of(NOON_MS + 3 * day * DAY_MS + minutes * MINUTE_MS, lat - inland_deg, lon, accuracy_m=10))

    place_ids = list(Visit.objects.filter(owner=ada).values_list("place_id", flat=True))
    assert not is_pending(ada.pk)
    assert len(place_ids) == 4
    assert len(set(place_ids) - {None}) == 1
