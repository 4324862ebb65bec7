from datetime import timedelta

import pytest
from django.utils import timezone

from analysis.lookup import place_by_key
from analysis.models import Correction, Period, Place, Progress, Visit
from analysis.rebuild import rebuild
from analysis.schedule import EDITING_S, HISTORY
from jobs.models import AWAITED, Job, Queue
from jobs.worker import Worker
from tests.analysis.stored import results, send, simulated

pytestmark = pytest.mark.django_db(transaction=True)

CORRECTIONS = "/api/v1/corrections/"
SPOT = {"lat": 48.0, "lon": 2.0}
SPAN = {"start": "2026-03-24T10:00:00Z", "end": "2026-03-24T11:00:00Z"}


@pytest.fixture
def api(ada, client_for):
    send(ada, simulated(12)[1])
    return client_for(ada)


def at(located):
    return {"lat": located.lat, "lon": located.lon}


def plain_places():
    return list(Place.objects.filter(role="").order_by("lat"))


def correct(api, edit, **fields):
    reply = api.post(CORRECTIONS, {"edit": edit, **fields}, format="json")
    assert reply.status_code == 201, reply.data
    return f"{CORRECTIONS}{reply.data['id']}/"


def test_a_corrected_home_survives_a_rebuild_and_can_be_undone(api, ada):
    before, flat = results(ada), plain_places()[0]

    reply = api.put("/api/v1/home/", at(flat), format="json")
    rebuild(ada.pk)

    assert [at(home) for home in Period.objects.filter(role="home")] == [at(flat)]
    assert {visit.place.key for visit in Visit.objects.filter(role="home")} == {flat.key}
    assert api.delete(f"{CORRECTIONS}{reply.data['id']}/").status_code == 204
    assert results(ada) == before


def test_a_bare_date_means_local_midnight(api):
    api.put("/api/v1/home/", {**SPOT, "from": "2026-03-31"}, format="json")

    assert Period.objects.get(role="home", corrected=True).start.isoformat() == "2026-03-30T22:00:00+00:00"


def test_no_workplace(api):
    assert api.delete("/api/v1/work/").status_code == 200

    assert not Period.objects.filter(role="work").exists()
    assert Progress.objects.get().work_finding == "none"


def test_place_edits_show_just_as_a_rebuild_has_them(api, ada):
    cafe, gym, shop = plain_places()[:3]
    moved = {"lat": cafe.lat + 0.003, "lon": cafe.lon}

    correct(api, "rename_place", at=at(cafe), text="=1+1 %(text)s")
    correct(api, "move_place", at=at(cafe), to=moved)
    correct(api, "categorise_place", at=moved, text="food")
    correct(api, "merge_places", at=at(gym), to=moved)
    correct(api, "hide_place", at=at(shop))
    at_once = results(ada)
    rebuild(ada.pk)

    place = Place.objects.get(key=cafe.key)
    assert (place.name, place.category, place.hidden) == ("=1+1 %(text)s", "food", False)
    assert at(place) == pytest.approx(moved)
    assert at_once == results(ada)
    assert place_by_key(ada, gym.key).key == cafe.key


def test_undoing_a_move_keeps_the_name_given_after_it(api, ada):
    cafe = plain_places()[0]
    moved = {"lat": cafe.lat + 0.003, "lon": cafe.lon}
    move = correct(api, "move_place", at=at(cafe), to=moved)
    correct(api, "rename_place", at=moved, text="Blue Cup")

    api.delete(move)

    assert at(Place.objects.get(name="Blue Cup")) == at(cafe)


def test_undoing_a_move_leaves_alone_an_earlier_name_that_an_archive_brought_since(api, ada):
    cafe = plain_places()[0]
    move = correct(api, "move_place", at=at(cafe), to={"lat": cafe.lat + 0.003, "lon": cafe.lon})
    moved = Correction.objects.get()
    earlier = moved.created_at - timedelta(days=1)
    Correction.objects.create(owner=ada, edit="rename_place", at=moved.to, text="Next door", created_at=earlier)

    api.delete(move)

    assert Correction.objects.get().at == moved.to


def test_a_places_url_survives_older_history_and_means_nothing_to_a_stranger(ada, stranger):
    _, points = simulated(12)
    send(ada, points[len(points) // 2 :])
    key = Place.objects.get(role="home").key

    send(ada, points)
    send(stranger, points)

    assert place_by_key(ada, key) == Place.objects.get(owner=ada, role="home")
    assert place_by_key(stranger, key) is None


def test_a_retimed_visit_shows_in_the_reply_to_the_next_request(api):
    visit = Visit.objects.filter(role="work").earliest("start")
    later = visit.start + timedelta(hours=1)

    correct(api, "retime_visit", start=visit.start, end=visit.end, at=at(visit), new_start=later, new_end=visit.end)

    assert Visit.objects.filter(role="work").earliest("start").start == later


def test_a_stranger_can_neither_see_nor_undo_a_correction(ada, stranger, client_for):
    url = correct(client_for(ada), "set_home", at=SPOT)

    assert client_for(ada).get(url).status_code == 200
    assert client_for(stranger).get(CORRECTIONS).data == []
    assert client_for(stranger).delete(url).status_code == 404


def test_nothing_is_stored_without_consent(ada, client_for):
    ada.opted_in_at = None
    ada.save()

    replies = client_for(ada).put("/api/v1/home/", SPOT, format="json"), client_for(ada).delete("/api/v1/work/")

    assert [reply.status_code for reply in replies] == [403, 403]
    assert not Correction.objects.exists()


@pytest.mark.django_db
@pytest.mark.parametrize(
    ("body", "field"),
    [
        ({"edit": "teleport"}, "edit"),
        ({"edit": "add_visit", **SPAN}, "at"),
        ({"edit": "add_visit", **SPAN, "at": {"lat": "NaN", "lon": 0}}, "at"),
        ({"edit": "add_visit", **SPAN, "at": {"lat": 91, "lon": 0}}, "at"),
        ({"edit": "delete_visit", "start": SPAN["end"], "end": SPAN["start"]}, "end"),
        ({"edit": "delete_visit", **SPAN, "start": "2020-01-01T00:00:00Z"}, "end"),
        ({"edit": "split_visit", "start": "0001-01-01T00:00:00Z"}, "start"),
        ({"edit": "set_mode", **SPAN, "text": "hover"}, "text"),
        ({"edit": "rename_place", "at": SPOT, "text": ""}, "text"),
        ({"edit": "rename_place", "at": SPOT, "text": "Nowhere"}, "at"),
    ],
)
def test_a_bad_correction_is_refused_by_field(ada, client_for, body, field):
    reply = client_for(ada).post(CORRECTIONS, body, format="json")

    assert (reply.status_code, list(reply.data)) == (400, [field])


def test_an_edit_to_a_long_history_shows_before_places_are_found_again(api, ada, workers):
    Progress.objects.update(history_took_s=5)
    visit = Visit.objects.latest("start")
    workers.stop()

    correct(api, "note_visit", start=visit.start, end=visit.end, text="Dentist")
    list(Worker(Job.objects.all(), Queue.LIVE).rounds())

    assert Visit.objects.filter(note="Dentist").exists()
    assert not Job.objects.filter(reason=AWAITED).exists()
    assert HISTORY.jobs(ada.pk).earliest("due_at").due_at < timezone.now() + timedelta(seconds=EDITING_S)
