from types import SimpleNamespace

import numpy as np
import pytest

from analysis.models import Visit
from base.times import HOUR_MS, MINUTE_MS
from ingest.columns import Points
from tests.dashboard.exports.accounts import add_reporting_phone, correct
from tests.dashboard.rows import ms

HOME_LAT, CLINIC_LAT, LON = 47.14, 47.17, 9.52


@pytest.fixture
def clinic_day(transactional_db, ada):
    """2 to 6 March 2026 at home, but for two hours at a clinic on the 4th, which Ada has named and noted."""
    time_ms = np.arange(ms("2026-03-02T00:00"), ms("2026-03-07T00:00"), 5 * MINUTE_MS)
    hours = (time_ms - ms("2026-03-04T00:00")) / HOUR_MS
    lat = np.interp(hours, [9, 9.5, 11.5, 12], [HOME_LAT, CLINIC_LAT, CLINIC_LAT, HOME_LAT])
    phone = add_reporting_phone(ada, "Phone", Points.of(time_ms, lat, LON, accuracy_m=8))
    home, clinic, _ = Visit.objects.filter(owner=ada).order_by("start")
    correct(ada, "rename_place", home, text="Nest")
    correct(ada, "rename_place", clinic, text="Clinic")
    correct(ada, "note_visit", start=clinic.start, end=clinic.end, text="Results")
    return SimpleNamespace(phone=phone, time_ms=time_ms, home=home, clinic=clinic)


@pytest.fixture
def delete(ada, client_for):
    return lambda **asked: client_for(ada).post("/api/v1/deletion/", {"confirm": "ada"} | asked, format="json")
