"""A place's name goes with its last visit, and passes to no neighbour."""

import pytest

from analysis.models import Correction, Period, Place, Visit
from tests.analysis.test_places_stored import CLINIC, HOME, OFFICE, Week
from tests.dashboard.deletion.remains import table_contents
from tests.dashboard.exports.accounts import correct

pytestmark = pytest.mark.django_db(transaction=True)

THE_CLINIC_DAY = {"what": "range", "from": "2026-03-04", "to": "2026-03-04"}
EDITS = {
    "rename_place": {"text": "Clinic"},
    "hide_place": {},
    "move_place": {"to": {"lat": 47.2, "lon": 9.6}},
    "merge_places": {"to": OFFICE},
    "set_work": {},
}


@pytest.fixture
def week(ada, client_for):
    return Week(ada, client_for(ada))


@pytest.mark.parametrize("edit", EDITS)
def test_what_was_said_of_a_place_120_m_from_home_goes_with_its_day(week, delete, edit):
    kept = week.correct("rename_place", at=HOME, text="Nest")
    week.correct(edit, at=CLINIC, **EDITS[edit])

    delete(**THE_CLINIC_DAY)

    assert Correction.objects.get().pk == kept
    assert (week.place(HOME).name, week.place(HOME).hidden) == ("Nest", False)
    assert Place.objects.count() == Period.objects.count() == 2
    assert f"{CLINIC['lat']:.7f}"[:7] not in str(table_contents())


def test_a_name_goes_with_its_day_even_if_its_visit_was_deleted_first(week, delete):
    week.correct("rename_place", at=CLINIC, text="Clinic")
    visit = Visit.objects.get(place__name="Clinic")
    week.correct("delete_visit", start=visit.start, end=visit.end)

    delete(**THE_CLINIC_DAY)

    assert not Correction.objects.exists()
    assert f"{CLINIC['lat']:.7f}"[:7] not in str(table_contents())


def test_a_name_and_a_merge_stay_when_another_day_goes(week, delete):
    week.correct("rename_place", at=CLINIC, text="Clinic")
    week.correct("merge_places", at=CLINIC, to=OFFICE)

    delete(**{"what": "range", "from": "2026-03-05", "to": "2026-03-05"})

    assert Correction.objects.count() == 2


def test_a_moved_visit_does_not_tell_where_a_deleted_device_saw_it(clinic_day, ada, delete):
    clinic = clinic_day.clinic
    correct(ada, "move_visit", start=clinic.start, end=clinic.end, seen=clinic.position, to="POINT(9.6 47.3)")

    delete(what="device", device=clinic_day.phone.pk)

    assert not Correction.objects.exists()
