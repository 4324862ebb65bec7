"""One correction gives every trip along a way its mode."""

import pytest

from analysis.core.corrections import Correction as CoreCorrection
from analysis.core.corrections import Edit
from analysis.models import Correction, Trip
from analysis.rebuild import rebuild
from tests.analysis.core.grid import DRIVE, WALK, Track, grid, modes, timeline_of
from tests.analysis.stored import assert_as_if_all_at_once, results, send
from tests.dashboard.deletion.conftest import delete  # noqa: F401

pytestmark = pytest.mark.django_db(transaction=True)

CORRECTIONS = "/api/v1/corrections/"
BY_THE_RIVER, OVER_THE_HILL = (4500, 0), (4500, 4000)


def day(number, via=BY_THE_RIVER, to=(9000, 0)):
    """There and back, on a day counted from 2 March."""
    track = Track(60, seed=number, minute=1440 * number + 400).stay(60).go(*via, DRIVE).go(*to, DRIVE).stay(120)
    return track.go(*via, DRIVE).go(0, 0, DRIVE).stay(60).points()


def stored_modes():
    return list(Trip.objects.order_by("start").values_list("mode", flat=True))


def post(api, **body):
    reply = api.post(CORRECTIONS, body, format="json")
    assert reply.status_code == 201, reply.data
    return f"{CORRECTIONS}{reply.data['id']}/"


def set_mode(api, number, mode):
    trip = Trip.objects.order_by("start")[number]
    return post(api, edit="set_mode", start=trip.start, end=trip.end, text=mode)


@pytest.fixture
def api(ada, client_for):
    for points in (day(0), day(1, OVER_THE_HILL), day(9)):
        send(ada, points)
    return client_for(ada)


@pytest.fixture
def offer(api):
    return api.get(f"{set_mode(api, 0, 'rail')}way/").json()


def test_it_holds_both_ways_for_past_and_future_trips_until_it_is_undone(ada, api, offer):
    assert offer["trips"] == 3
    made = post(api, **offer["correction"])
    assert post(api, **offer["correction"]) == made
    send(ada, day(30))
    assert stored_modes() == ["rail", "rail", "drive", "drive", "rail", "rail", "rail", "rail"]
    assert_as_if_all_at_once(ada)
    before = results(ada)
    rebuild(ada.pk)
    assert results(ada) == before
    assert "Changed every trip along a way to rail" in api.get(made).json()["description"]

    api.delete(made)
    assert stored_modes() == ["rail"] + ["drive"] * 7


def test_one_trips_own_mode_outranks_its_ways(api, offer):
    set_mode(api, 4, "boat")
    post(api, **offer["correction"])
    assert stored_modes()[4:] == ["boat", "rail"]


def test_it_is_deleted_with_the_last_trip_along_it(api, offer, delete):  # noqa: F811
    post(api, **offer["correction"])
    delete(**{"what": "range", "from": "2026-03-02", "to": "2026-03-02"})
    assert stored_modes() == ["drive", "drive", "rail", "rail"]
    delete(**{"what": "range", "from": "2026-03-11", "to": "2026-03-11"})
    assert not Correction.objects.exists()


def test_only_a_trips_mode_has_a_way(api):
    assert api.get(f"{post(api, edit='set_home', at={'lat': 1, 'lon': 1})}way/").status_code == 404


def by_way(track, mode):
    way = CoreCorrection(Edit.SET_WAY_MODE, at=grid(700), seen=grid(5000), to=grid(9000), text=mode)
    return modes(timeline_of(track, corrections=[way]))


def test_a_ride_that_was_taken_for_several_becomes_one_and_the_walk_to_it_stays():
    track = Track(10).go(700, 0, WALK).go(4000, 0, DRIVE).go(4500, 0, WALK).go(9000, 0, DRIVE)
    assert modes(timeline_of(track)) == ["walk", "drive", "walk", "drive"]
    assert by_way(track, "rail") == ["walk", "rail"]


def test_it_makes_no_walk_of_a_drive_and_leaves_a_longer_trip_alone():
    assert by_way(Track().silence(0, 700).go(9000, 0, DRIVE), "walk") == ["drive"]
    assert by_way(Track().silence(0, 700).go(15_000, 0, DRIVE), "rail") == ["drive"]
