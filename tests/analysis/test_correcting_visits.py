"""A correction belongs to what the person was looking at, however it is sent or undone."""

from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta
from threading import Barrier

import pytest
from django.db import connection

from analysis.corrections import editing
from analysis.models import Correction, Place, Rejection, Visit
from analysis.rebuild import rebuild
from base.times import from_ms
from tests.analysis.core.grid import Track, at, grid
from tests.analysis.stored import results, send, simulated

pytestmark = pytest.mark.django_db(transaction=True)

CORRECTIONS = "/api/v1/corrections/"
HOUR = timedelta(hours=1)


@pytest.fixture
def api(ada, client_for):
    send(ada, simulated(12)[1])
    return client_for(ada)


@pytest.fixture
def work(api):
    return max(Visit.objects.filter(role="work"), key=lambda visit: visit.end - visit.start)


def where(located, north_m=0):
    return {"lat": located.lat + north_m / 111_200, "lon": located.lon}


def span(visit):
    return {"start": visit.start, "end": visit.end}


def post(api, edit, **fields):
    return api.post(CORRECTIONS, {"edit": edit, **fields}, format="json")


def correct(api, edit, **fields):
    reply = post(api, edit, **fields)
    assert reply.status_code == 201, reply.data
    return f"{CORRECTIONS}{reply.data['id']}/"


def visit_at(moment):
    return Visit.objects.get(start__lte=moment, end__gt=moment)


def lunch(work):
    return {"start": work.start + 2 * HOUR, "end": work.start + 2.5 * HOUR}


def add_and_move(api, work):
    yield correct(api, "add_visit", **lunch(work), at=where(work, 600))
    yield correct(api, "move_visit", **lunch(work), to=where(work, 2000))


def add_and_note(api, work):
    yield correct(api, "add_visit", **lunch(work), at=where(work))
    yield correct(api, "note_visit", **lunch(work), text="Soup")


def add_and_name(api, work):
    yield correct(api, "add_visit", **lunch(work), at=where(work, 40_000))
    yield correct(api, "rename_place", at=where(work, 40_000), text="Soup kitchen")


def split_and_delete(api, work):
    yield correct(api, "split_visit", start=work.start + HOUR)
    yield correct(api, "delete_visit", start=work.start + HOUR, end=work.end)


def merge_and_retime(api, work):
    merged = {"start": work.start, "end": Visit.objects.filter(start__gte=work.end).earliest("start").end}
    yield correct(api, "merge_visits", **merged, at=where(work))
    yield correct(api, "retime_visit", **merged, at=where(work), new_start=work.start + HOUR, new_end=merged["end"])


@pytest.mark.parametrize("edits", [add_and_move, add_and_note, add_and_name, split_and_delete, merge_and_retime])
def test_an_undo_takes_along_what_rests_on_it_and_says_so(api, ada, work, edits):
    before = results(ada)
    first, second = edits(api, work)

    assert [f"{CORRECTIONS}{one['id']}/" for one in api.get(first).data["takes_along"]] == [second]
    assert api.get(second).data["takes_along"] == []
    reply = api.post(first.replace("/api/v1", "") + "undo/", follow=True)

    assert "Undone, with 1 correction that rested on it." in reply.text
    assert not Correction.objects.exists()
    assert results(ada)["visits"] == before["visits"]


@pytest.mark.parametrize("edits", [add_and_move, split_and_delete, merge_and_retime])
def test_a_program_need_not_wait_between_corrections(api, ada, work, workers, edits):
    first, _ = edits(api, work)
    one_by_one = results(ada)["visits"]
    assert api.delete(first).status_code == 204

    workers.stop()
    list(edits(api, work))
    workers.start()

    assert results(ada)["visits"] == one_by_one


def test_a_program_may_name_the_place_that_it_has_just_made(api, work, workers, monkeypatch):
    monkeypatch.setattr(editing, "wait_for_corrections", lambda _: workers.start())
    workers.stop()

    correct(api, "add_visit", **lunch(work), at=where(work.place, 120))
    correct(api, "rename_place", at=where(work.place, 120), text="Soup kitchen")

    assert Visit.objects.get(place__name="Soup kitchen").pinned


def test_an_edit_of_what_an_added_visit_left_keeps_to_its_own_time(api, work):
    add = correct(api, "add_visit", **lunch(work), at=where(work, 600))
    correct(api, "move_visit", start=work.start, end=lunch(work)["start"], to=where(work, 2000))

    api.delete(add)

    morning, rest = visit_at(work.start), visit_at(work.end - HOUR)
    assert (morning.pinned, morning.end, rest.start, rest.role) == (True, lunch(work)["start"], morning.end, "work")


def test_a_page_that_is_out_of_date_corrects_nothing(api, work):
    add = correct(api, "add_visit", **lunch(work), at=where(work, 100))
    api.delete(add)
    api.delete(correct(api, "split_visit", start=work.start + HOUR))

    note = post(api, "note_visit", **lunch(work), seen=where(work, 100), text="Soup")
    delete = post(api, "delete_visit", start=work.start + HOUR, end=work.end, seen=where(work))

    assert (note.status_code, delete.status_code, Correction.objects.count()) == (400, 400, 0)


def test_a_program_may_name_a_visit_by_part_of_its_time(api, work):
    correct(api, "move_visit", **lunch(work), to=where(work, 2000))

    assert span(Visit.objects.get(pinned=True)) == span(work)


@pytest.mark.parametrize("edit", ["retime_visit", "split_visit", "merge_visits"])
@pytest.mark.parametrize("minutes", [15, 480])
def test_a_visit_far_from_its_places_centre_stays_in_it(api, ada, work, edit, minutes):
    last = Visit.objects.latest("end")
    minute = (last.end + 24 * HOUR - from_ms(at(0))) // timedelta(minutes=1)
    track = Track(300, 250, origin=(work.place.lat, work.place.lon), minute=minute).silence(0, 150).stay(minutes)
    send(ada, track.silence(5, 4000).stay(30, accuracy_m=10).points())
    correct(api, "rename_place", at=where(work.place), text="The mill")
    vague, following = Visit.objects.filter(start__gt=last.end).order_by("start")
    assert (vague.place.name, vague.role) == ("The mill", "work")

    fields = {
        "retime_visit": {**span(vague), "new_start": vague.start - 2 * HOUR, "new_end": vague.end},
        "split_visit": {"start": vague.start + timedelta(minutes=5)},
        "merge_visits": {"start": vague.start, "end": following.end},
    }
    correct(api, edit, **fields[edit], at=where(vague))

    changed = Visit.objects.filter(corrected=True)
    assert set(changed.values_list("place__name", "role", "lat")) == {("The mill", "work", vague.lat)}


def test_later_points_show_after_the_visit_under_way_is_retimed(ada, client_for):
    points = Track(60).stay(300).points()
    send(ada, points[:61])
    visit = Visit.objects.get()
    earlier = {"new_start": visit.start, "new_end": visit.end - HOUR / 4}
    correct(client_for(ada), "retime_visit", **span(visit), at=where(visit), **earlier)

    send(ada, points[:70])
    assert Visit.objects.latest("end").end == from_ms(at(69))
    send(ada, points)

    arrived = results(ada)["visits"]
    assert [(one["start"], one["end"]) for one in arrived] == [tuple(earlier.values()), (visit.end, from_ms(at(299)))]
    rebuild(ada.pk)
    assert results(ada)["visits"] == arrived


def test_a_visit_sent_to_another_week_keeps_its_note(api, work):
    correct(api, "note_visit", **span(work), text="Audit")
    week = timedelta(days=7)

    for _ in range(2):
        correct(api, "retime_visit", **span(work), at=where(work), new_start=work.start + week, new_end=work.end + week)

    assert Visit.objects.get(note="Audit").start == work.start + week


def at_once(count, request):
    barrier = Barrier(count)

    def run(_):
        barrier.wait()
        try:
            return request()
        finally:
            connection.close()

    with ThreadPoolExecutor(count) as pool:
        return list(pool.map(run, range(count)))


def test_clicks_at_the_same_moment_store_one_correction_and_undo_it_once(ada, client_for, workers):
    send(ada, Track().stay(60).points())
    point = {"start": from_ms(at(5)), "at": dict(zip(("lat", "lon"), grid(0), strict=True))}
    clients = [client_for(ada) for _ in range(8)]

    workers.stop()
    (url,) = set(at_once(4, lambda: correct(clients.pop(), "reject_point", **point)))
    workers.start()
    assert (Correction.objects.count(), Rejection.objects.count()) == (1, 1)

    workers.stop()
    assert at_once(4, lambda: clients.pop().delete(url).status_code) == [204] * 4
    workers.start()
    assert not Rejection.objects.exists()


def test_every_kind_of_correction_can_be_sent_twice(api, ada, work):
    cafe, gym = map(where, Place.objects.filter(role="").order_by("lat")[:2])
    visits = iter(Visit.objects.filter(role="home").order_by("start"))
    retimed, trip = next(visits), ada.trip_set.latest("start")
    for edit, fields in {
        "add_visit": {**lunch(work), "at": cafe},
        "retime_visit": {
            **span(retimed),
            "at": where(retimed),
            "new_start": retimed.start,
            "new_end": retimed.start + HOUR,
        },
        "merge_visits": {**span(work), "at": where(work)},
        "split_visit": {"start": work.start + HOUR},
        "delete_visit": span(next(visits)),
        "move_visit": {**span(next(visits)), "to": cafe},
        "note_visit": {**span(next(visits)), "text": "Hello"},
        "set_mode": {**span(trip), "text": "boat"},
        "restore_point": {"start": work.start, "at": cafe},
        "rename_place": {"at": cafe, "text": "Blue Cup"},
        "categorise_place": {"at": cafe, "text": "food"},
        "merge_places": {"at": gym, "to": cafe},
        "move_place": {"at": cafe, "to": where(work, 9000)},
        "set_work": {"at": cafe},
        "no_work": {},
    }.items():
        assert correct(api, edit, **fields) == correct(api, edit, **fields), edit


def test_saying_one_thing_another_and_the_first_again_is_three_edits(api, work):
    made = [correct(api, "note_visit", **span(work), text=text) for text in "ABA"]

    assert (len(set(made)), visit_at(work.start).note) == (3, "A")
    api.delete(made[2])
    assert visit_at(work.start).note == "B"


def test_a_place_that_two_tabs_hid_is_shown_by_one_undo(api):
    cafe = Place.objects.filter(role="").first()
    for north_m in (0, 3):  # Its centre has moved a little between the two.
        correct(api, "hide_place", at=where(cafe, north_m))

    api.delete(f"{CORRECTIONS}{api.get(f'/api/v1/places/{cafe.key}/').data['hidden_by']}/")

    assert not Place.objects.filter(hidden=True).exists()


def test_a_second_undo_succeeds_only_for_the_owner(api, work, stranger, client_for):
    url = correct(api, "delete_visit", **span(work))
    on_the_page = url.replace("/api/v1", "") + "undo/"

    assert [api.post(on_the_page).status_code for _ in range(2)] == [302, 302]

    assert api.get("/corrections/").text.count("Undone.") == 1
    assert [client.delete(url).status_code for client in (api, client_for(stranger))] == [204, 404]
