"""A place keeps its corrections and its key, and passes neither to a neighbour."""

from datetime import UTC, datetime

import numpy as np
import pytest
from django.db.models import Q

from analysis import lookup
from analysis.models import Correction, Period, Place, PlaceKey, Progress, Visit
from analysis.rebuild import rebuild
from analysis.store import history, places
from base.times import DAY_MS, HOUR_MS, MINUTE_MS, from_ms, to_ms
from ingest.columns import Points
from ingest.imports import actions
from jobs.models import AWAITED, Job, Queue
from jobs.worker import Worker
from tests.analysis.stored import results, send, simulated
from tests.ingest.helpers import queue_import

pytestmark = pytest.mark.django_db(transaction=True)

MONDAY_MS = to_ms(datetime(2026, 3, 2, tzinfo=UTC))
CLINIC_DAY = 2


def north(metres):
    return {"lat": 47.14 + metres / 111_195, "lon": 9.52}


HOME, CLINIC, OFFICE = north(0), north(120), north(3000)


def day_of(day):
    """At the office from 08:00 to 15:00 UTC, and on one day at the clinic after it."""
    evening = CLINIC if day == CLINIC_DAY else HOME
    stops = [(7.5, HOME), (8, OFFICE), (15, OFFICE), (15.5, evening), (17, evening), (17.25, OFFICE), (17.5, HOME)]
    stops = stops if day == CLINIC_DAY else stops[:4]
    since_ms = np.arange(0, DAY_MS, 5 * MINUTE_MS)
    lat = np.interp(since_ms / HOUR_MS, [hour for hour, _ in stops], [where["lat"] for _, where in stops])
    return Points.of(MONDAY_MS + day * DAY_MS + since_ms, lat, 9.52, accuracy_m=8)


def days(numbers):
    return Points.concatenate([day_of(day) for day in numbers])


def import_day(person, day):
    points = day_of(day)
    lines = (f"{from_ms(ms).isoformat()},{lat},9.52,8" for ms, lat in zip(points.time_ms, points.lat_deg, strict=True))
    return queue_import(person, "\n".join(["time,latitude,longitude,accuracy", *lines]).encode())


class Week:
    def __init__(self, person, client):
        self.person, self.client = person, client
        send(person, days([0, 1, 3, 4, 5]))
        self.clinic_import = import_day(person, CLINIC_DAY)

    def correct(self, edit, **fields):
        reply = self.client.post("/api/v1/corrections/", {"edit": edit, **fields}, format="json")
        assert reply.status_code == 201, reply.data
        return reply.data["id"]

    def place(self, where):
        return Place.objects.get(lat__range=(where["lat"] - 1e-4, where["lat"] + 1e-4))

    def names_on(self, day):
        return [visit["name"] for visit in self.client.get(f"/api/v1/days/2026-03-{2 + day:02}/").json()["visits"]]

    def delete_day(self, day=CLINIC_DAY):
        date = f"2026-03-{2 + day:02}"
        asked = {"what": "range", "from": date, "to": date, "confirm": "ada"}
        reply = self.client.post("/api/v1/deletion/", asked, format="json")
        assert reply.status_code == 200, reply.data

    def undo_import(self):
        actions.undo(self.clinic_import)

    def delete_visit(self):
        visit = Visit.objects.get(lat__range=(CLINIC["lat"] - 1e-4, CLINIC["lat"] + 1e-4))
        return self.correct("delete_visit", start=visit.start, end=visit.end)


@pytest.fixture
def week(ada, client_for):
    return Week(ada, client_for(ada))


@pytest.mark.parametrize("lose", [Week.delete_day, Week.undo_import, Week.delete_visit])
@pytest.mark.parametrize("is_from_0_1_0", [False, True])
def test_edits_of_a_place_that_is_gone_do_not_pass_to_home_next_door(week, lose, is_from_0_1_0):
    week.correct("rename_place", at=CLINIC, text="Clinic")
    week.correct("hide_place", at=CLINIC)
    week.correct("merge_places", at=CLINIC, to=OFFICE)
    if is_from_0_1_0:
        Correction.objects.update(at_within_m=None, to_within_m=None)
        rebuild(week.person.pk)

    lose(week)

    home = week.place(HOME)
    assert (home.title, home.role, home.hidden) == ("Home", "home", False)
    assert Period.objects.get(role="home").lat == pytest.approx(HOME["lat"])


@pytest.mark.parametrize("lose", [Week.delete_day, Week.undo_import, Week.delete_visit])
def test_a_name_does_not_pass_to_a_neighbour_that_came_later(week, lose):
    week.correct("rename_place", at=CLINIC, text="Clinic")
    chemist, later = north(190), day_of(CLINIC_DAY)
    lat = np.where(abs(later.lat_deg - CLINIC["lat"]) < 1e-6, chemist["lat"], later.lat_deg)
    send(week.person, Points.of(later.time_ms + 4 * DAY_MS, lat, 9.52, accuracy_m=8))
    assert week.place(chemist).name in ("", "Vaduz")

    lose(week)

    assert week.place(chemist).name in ("", "Vaduz")


def test_a_place_merged_into_one_that_is_gone_does_not_join_its_neighbour(week):
    week.correct("merge_places", at=OFFICE, to=CLINIC)

    week.undo_import()

    assert week.names_on(0) == ["Home", "Work", "Home"]


def test_a_name_and_a_key_come_back_with_their_place(week):
    week.correct("rename_place", at=CLINIC, text="Clinic")
    key = week.place(CLINIC).key

    week.client.delete(f"/api/v1/corrections/{week.delete_visit()}/")

    assert (week.place(CLINIC).name, week.place(CLINIC).key) == ("Clinic", key)


def test_a_position_well_off_a_place_still_names_it_unless_the_request_is_exact(week):
    exact = {"edit": "rename_place", "at": north(3140), "at_within_m": 25, "text": "Acme"}
    assert week.client.post("/api/v1/corrections/", exact, format="json").status_code == 400

    week.correct("rename_place", at=north(3140), text="Acme")
    rebuild(week.person.pk)

    assert week.place(OFFICE).name == "Acme"


def test_a_correction_tells_whether_its_own_visits_remain_after_a_merge(week):
    renaming = week.correct("rename_place", at=CLINIC, text="Clinic")
    merging = week.correct("merge_places", at=CLINIC, to=HOME)
    other_days = Visit.objects.filter(Q(start_date__lt="2026-03-04") | Q(start_date__gt="2026-03-04"))

    about = lookup.places_of(week.person.pk)

    assert [place_key.place for place_key in about[renaming]] == [week.place(HOME)]
    assert [lookup.has_visits(place_key, other_days) for place_key in about[merging]] == [False, True]


def test_a_corrected_workplace_goes_along_when_its_place_is_moved(week):
    week.client.put("/api/v1/work/", OFFICE, format="json")

    week.correct("move_place", at=OFFICE, to=north(3400))

    assert Period.objects.get(role="work").lat == pytest.approx(north(3400)["lat"])
    assert week.names_on(0) == ["Home", "Work", "Home"]


def test_visits_after_a_job_or_a_home_ended_are_not_called_after_it(week):
    towns = [f"A place in {week.place(where).town}" for where in (HOME, OFFICE, HOME)]

    week.client.delete("/api/v1/work/?from=2026-03-05")
    week.client.put("/api/v1/home/", north(9000) | {"from": "2026-03-05"}, format="json")

    assert week.names_on(0) == ["Home", "Work", "Home"]
    assert week.names_on(4) == towns
    assert week.client.get("/api/v1/export/visits.csv?from=2026-03-06").getvalue().count(b"Work") == 0


def test_home_and_work_are_stored_as_codes_and_found_by_their_words(week):
    assert set(Place.objects.exclude(role="").values_list("name", "found_name")) == {("", "")}
    assert [place["name"] for place in week.client.get("/api/v1/places/?q=hom").json()["places"]] == ["Home"]
    assert [place["name"] for place in week.client.get("/api/v1/place-choices/?q=wor").json()] == ["Work"]
    Place.objects.filter(role="").update(name="", town="")
    assert week.client.get(f"/api/v1/places/{week.place(CLINIC).key}/").json()["name"] == "Unnamed place"


def test_a_key_outlasts_its_first_visit_older_history_and_a_rebuild(week):
    keys = week.place(HOME).key, week.place(OFFICE).key

    for change in (lambda: week.delete_day(0), lambda: send(week.person, days([-9])), lambda: rebuild(week.person.pk)):
        change()
        assert (week.place(HOME).key, week.place(OFFICE).key) == keys


def test_a_key_leads_to_a_merged_place_and_then_back(week):
    clinic = week.place(CLINIC)

    merging = week.correct("merge_places", at=CLINIC, to=OFFICE)
    rebuild(week.person.pk)
    assert lookup.place_by_key(week.person, clinic.key) == week.place(OFFICE)

    week.client.delete(f"/api/v1/corrections/{merging}/")
    assert week.place(CLINIC).key == clinic.key


def test_a_key_goes_with_the_last_visit(week):
    key = week.place(CLINIC).key

    week.undo_import()

    assert lookup.place_by_key(week.person, key) is None
    assert PlaceKey.objects.count() == 2


def test_a_key_of_0_1_0_leads_to_the_place_of_its_moment(week):
    key = f"{week.person.pk:x}-{MONDAY_MS + 9 * HOUR_MS:x}"

    assert lookup.place_by_key(week.person, key) == week.place(OFFICE)


def test_a_name_and_its_undo_show_without_reading_the_visits(week, workers):
    def name_after_live_work():
        list(Worker(Job.objects.all(), Queue.LIVE).rounds())
        assert not Job.objects.filter(reason=AWAITED).exists()
        assert Progress.objects.get().history_took_s == 5
        return week.place(OFFICE).title

    Progress.objects.update(history_took_s=5)
    workers.stop()

    naming = week.correct("rename_place", at=OFFICE, text="Acme")
    assert name_after_live_work() == "Acme"
    week.client.delete(f"/api/v1/corrections/{naming}/")
    assert name_after_live_work() == "Work"


def test_small_pieces_with_points_and_names_arriving_between_them_end_as_a_rebuild(ada, client_for, monkeypatch):
    points = simulated(12)[1]
    send(ada, points[:-4000])
    monkeypatch.setattr(history, "VISITS_A_PIECE", 7)
    for module in (history, places):
        monkeypatch.setattr(module, "ROWS_A_PIECE", 3)
    monkeypatch.setattr("analysis.store.steps.store_history", lambda owner_id: iter(()))
    Visit.objects.update(place=None, role="")
    work = Place.objects.get(role="work")
    renaming = {"edit": "rename_place", "at": {"lat": work.lat, "lon": work.lon}}

    for piece, _ in enumerate(history.store_history(ada.pk)):
        assert piece == 0 or Place.objects.get(pk=work.pk).name == f"Name {piece - 1}"
        client_for(ada).post("/api/v1/corrections/", renaming | {"text": f"Name {piece}"}, format="json")
        send(ada, points[-4000:][100 * piece : 100 * piece + 100])
    assert Visit.objects.filter(role="work").earliest("start").place == work
    list(history.store_history(ada.pk))
    in_pieces = results(ada)
    monkeypatch.undo()
    rebuild(ada.pk)

    assert in_pieces == results(ada)
