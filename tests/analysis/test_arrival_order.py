"""However points and corrections arrive, the stored results equal a rebuild from nothing."""

import random
from dataclasses import replace
from datetime import timedelta
from itertools import pairwise

import numpy as np
import pytest

from accounts.holdings import Selection
from analysis.models import Commute, Place, Trip, Visit
from analysis.rebuild import rebuild
from analysis.schedule import is_pending
from analysis.store import steps, timeline
from analysis.tasks import sweep
from base.times import DAY_MS, from_ms
from ingest.columns import Points
from ingest.removal import delete_points
from simulation import LISBON, LOGGER, MIXED, THRIFTY, Holiday
from tests.analysis.stored import assert_as_if_all_at_once, results, send, simulated

pytestmark = pytest.mark.django_db(transaction=True)


def assert_equal_to_a_rebuild(person):
    arrived = results(person)
    assert_as_if_all_at_once(person)
    rebuild(person.pk)
    assert arrived["visits"]
    assert arrived == results(person)


def in_pieces(points, chance, count):
    """Stretches of time in any order, some of them thinned at first and completed late, and some sent twice."""
    cuts = sorted(chance.sample(range(len(points)), count - 1))
    pieces = []
    for first, last in pairwise([0, *cuts, len(points)]):
        piece = points[first:last]
        pieces += chance.choice([[piece], [piece, piece], [piece[::3], piece]])
    chance.shuffle(pieces)
    return pieces


def correct_something(client, person, chance, points):
    visits = list(Visit.objects.filter(owner=person).order_by("start"))
    trip, place = (
        chance.choice(model.objects.filter(owner=person).order_by(by) or [None])
        for model, by in ((Trip, "start"), (Place, "lat"))
    )
    if len(visits) < 2 or trip is None or place is None:
        return
    visit, following = chance.choice(list(pairwise(visits)))
    span, at = {"start": visit.start, "end": visit.end}, {"lat": visit.lat, "lon": visit.lon}
    there, point = {"lat": place.lat, "lon": place.lon}, points[[chance.randrange(len(points))]]
    edit = chance.choice(
        [
            {"edit": "delete_visit", **span},
            {"edit": "split_visit", "start": visit.start + (visit.end - visit.start) / 2},
            {"edit": "merge_visits", "start": visit.start, "end": following.end, "at": at},
            {
                "edit": "retime_visit",
                **span,
                "at": at,
                "new_start": visit.start - timedelta(hours=1),
                "new_end": visit.end,
            },
            {"edit": "move_visit", **span, "to": there},
            {"edit": "note_visit", **span, "text": "A note"},
            {"edit": "add_visit", "start": trip.start, "end": trip.end, "at": there},
            {"edit": "set_mode", "start": trip.start, "end": trip.end, "text": "boat"},
            {
                "edit": "reject_point",
                "start": from_ms(point.time_ms[0]),
                "at": {"lat": point.lat_deg[0], "lon": point.lon_deg[0]},
            },
            {"edit": "rename_place", "at": there, "text": "Named"},
            {"edit": "set_work", "at": there, "start": visit.start},
        ]
    )
    reply = client.post("/api/v1/corrections/", edit, format="json")
    assert reply.status_code == 201, reply.data
    if chance.random() < 0.2:
        assert client.delete(f"/api/v1/corrections/{reply.data['id']}/").status_code == 204


@pytest.mark.parametrize(("seed", "phone"), list(enumerate([MIXED, THRIFTY, LOGGER.every(60), THRIFTY])))
def test_pieces_late_twice_and_corrected_along_the_way(ada, client_for, seed, phone):
    chance = random.Random(seed)
    _, points = simulated(21, phone, seed, holidays=(Holiday(10, 3, LISBON),))

    for piece in in_pieces(points, chance, count=10):
        send(ada, piece)
        correct_something(client_for(ada), ada, chance, piece)

    assert_equal_to_a_rebuild(ada)


def test_the_same_with_a_region_that_is_added_along_the_way(ada, client_for, add_region):
    chance = random.Random(5)
    _, points = simulated(12, THRIFTY)

    for number, piece in enumerate(in_pieces(points, chance, count=6)):
        if number == 2:
            add_region()
            sweep()
        send(ada, piece)
        correct_something(client_for(ada), ada, chance, piece)

    assert Commute.objects.filter(fitted=True).exists()
    assert_equal_to_a_rebuild(ada)


def test_a_phone_reporting_point_by_point(ada):
    _, points = simulated(8, THRIFTY)
    send(ada, points[:-60])

    for row in range(len(points) - 60, len(points)):
        send(ada, points[row : row + 1])

    assert_equal_to_a_rebuild(ada)


def test_a_large_import_goes_in_slices_newest_first(ada, monkeypatch):
    _, points = simulated(21)
    starts_ms = []

    def noting(owner_id, change):
        starts_ms.append(change.start_ms)
        timeline.apply_change(owner_id, change)

    with monkeypatch.context() as small:
        small.setattr(steps, "LIVE_POINTS", 200)
        small.setattr(steps, "SLICE_POINTS", 1500)
        small.setattr(steps, "apply_change", noting)
        send(ada, points)

    assert len(starts_ms) > 3
    assert starts_ms == sorted(starts_ms, reverse=True)
    assert_equal_to_a_rebuild(ada)


def test_deleting_days_and_filling_a_long_silence(ada):
    _, points = simulated(21)
    middle_ms = int(np.median(points.time_ms))
    send(ada, points)

    delete_points(Selection(ada.pk, middle_ms - 3 * DAY_MS, middle_ms + 3 * DAY_MS))
    assert_equal_to_a_rebuild(ada)
    send(ada, points[abs(points.time_ms - middle_ms) < DAY_MS // 4])
    assert_equal_to_a_rebuild(ada)


def test_one_new_point_reads_only_the_last_few_days(ada, monkeypatch):
    _, points = simulated(21)
    send(ada, points)
    counts, read_points = [], timeline.read_points
    monkeypatch.setattr(timeline, "read_points", lambda *span: counts.append(len(read := read_points(*span))) or read)

    send(ada, replace(points[-1:], time_ms=points.time_ms[-1:] + 60_000))

    assert 0 < sum(counts) < len(points) / 3


def test_deleting_every_point_leaves_no_result(ada):
    send(ada, simulated(8)[1])

    delete_points(Selection(ada.pk))

    assert not any(results(ada).values())


def test_points_at_the_ends_of_the_calendar_stall_nothing(ada):
    send(ada, Points.of([-(6 * 10**13), 0, 2 * 10**14], 48.85, 2.35))

    assert not is_pending(ada.pk)
    assert len(results(ada)["days"]) == 3
