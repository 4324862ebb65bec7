import base64
from datetime import timedelta

import pytest
from django.utils import timezone

from accounts.devices import add_phone
from accounts.models import Person
from analysis.models import Rejection
from base.times import to_ms
from ingest.batch import Batch
from ingest.columns import Points
from ingest.models import Point
from ingest.writer import write_batch
from tests.conftest import make_person
from tests.together.conftest import CAFE, CLINIC, report
from together import examples
from together.models import Share
from together.sharing.positions import update_positions

LYON = (45.76, 4.84)


@pytest.fixture
def seen_by(client_for):
    """All that someone gets: from the API, and in their OwnTracks app."""

    def look(person):
        login = base64.b64encode(f"me:{add_phone(person, 'Phone')[1]}".encode()).decode()
        client = client_for(person)
        reply = client.post("/ingest/owntracks", {"_type": "status"}, "json", HTTP_AUTHORIZATION=f"Basic {login}")
        return client.get("/api/v1/friends/").json(), reply.json()

    return look


def share_url(link):
    return f"/api/v1/links/{link.pk}/share/"


def test_by_default_a_share_is_one_way_of_the_town_and_for_a_day(link, ada, bo, client_for, seen_by, worker):
    report(ada, CLINIC)
    with worker():
        client_for(ada).put(share_url(link))
    update_positions()

    [friend], [card, location] = seen_by(bo)

    assert (friend["town"], friend["is_exact"], card["name"]) == ("Paris", False, "ada (Paris)")
    assert (friend["lat"], friend["lon"]) == (location["lat"], location["lon"]) != CLINIC
    assert Share.objects.get().until - timezone.now() == pytest.approx(timedelta(days=1), abs=timedelta(minutes=5))
    assert seen_by(ada) == ([], [])


def test_town_only_is_the_same_anywhere_in_town(link, ada, bo, seen_by):
    def seen_from(spot):
        Point.objects.all().delete()
        Share.objects.all().delete()
        report(ada, spot, minutes_ago=(timezone.now() - moment).total_seconds() / 60)
        examples.share(link, ada)
        return seen_by(bo)

    moment = timezone.now().replace(second=30) - timedelta(minutes=2)

    assert seen_from(CAFE) == seen_from(CLINIC)
    assert seen_by(bo)[1][1]["tst"] % 900 == 0


def test_an_exact_share_follows_the_phone(link, ada, bo, seen_by):
    examples.share(link, ada, is_exact=True, duration="lasting")
    report(ada, CAFE, minutes_ago=5)
    report(ada, CLINIC)

    [friend], [_, location] = seen_by(bo)

    assert (friend["lat"], friend["lon"]) == (location["lat"], location["lon"]) == CLINIC
    assert (location["_type"], location["tid"], location["acc"]) == ("location", "AD", 12)


def test_a_change_of_detail_shows_nothing_from_before_it(link, ada, bo, seen_by):
    report(ada, CLINIC, minutes_ago=1)
    examples.share(link, ada)

    examples.share(link, ada, is_exact=True)

    assert seen_by(bo)[0][0]["lat"] is None


def test_history_files_future_dates_and_rejected_points_are_not_where_i_am_now(link, ada, bo, seen_by):
    report(ada, CAFE, minutes_ago=180)
    report(ada, CAFE, minutes_ago=-180)
    report(ada, LYON, minutes_ago=2)
    point = Point.objects.order_by("time")[1]
    Rejection.objects.create(owner=ada, time=point.time, position_hash=point.position_hash, reason=4)
    write_batch(ada.pk, Batch(Points.of([to_ms(timezone.now()) - 1000], *CLINIC)), import_id=7)

    assert examples.share(link, ada, is_exact=True).seen_at is None
    assert seen_by(bo)[1] == []


def test_a_pause_looks_like_a_silent_phone_also_afterwards(link, ada, bo, client_for, seen_by):
    def all_that_bo_gets():
        pages = [client_for(bo).get(path).text for path in ("/together/", f"/together/links/{link.pk}/")]
        return seen_by(bo), client_for(bo).get("/api/v1/links/").json(), ["pause" in page.lower() for page in pages]

    report(ada, CAFE, minutes_ago=5)
    examples.share(link, ada, is_exact=True)
    before = all_that_bo_gets()

    assert client_for(ada).patch(share_url(link), {"is_paused": True}).json()["is_paused"]
    report(ada, CLINIC)
    assert all_that_bo_gets() == before

    client_for(ada).patch(share_url(link), {"is_paused": False})
    update_positions()
    assert all_that_bo_gets() == before
    report(ada, LYON)
    assert seen_by(bo)[0][0]["town"] == "Lyon"


@pytest.mark.parametrize(
    "end",
    [
        lambda: Share.objects.update(until=timezone.now()),
        lambda: Person.objects.filter(username="ada").update(is_active=False),
        lambda: Person.objects.filter(username="ada").update(opted_in_at=None),
    ],
    ids=["expired", "disabled", "being deleted"],
)
def test_a_share_ends_without_waiting_for_a_worker(end, link, ada, bo, seen_by):
    report(ada, CAFE)
    examples.share(link, ada)
    assert all(seen_by(bo))

    end()

    assert seen_by(bo) == ([], [])


def test_friends_with_the_same_initials_stay_apart_in_owntracks(ada, seen_by):
    for name in ("adam", "adele"):
        friend = make_person(name)
        report(friend, CAFE)
        examples.share(examples.link(ada, friend), friend)

    assert [message["tid"] for message in seen_by(ada)[1]] == ["A2", "A2", "A3", "A3"]


@pytest.mark.parametrize("path", ["/", "/studies/", "/devices/"])
def test_whoever_is_shared_is_reminded_on_every_page(path, link, ada, bo, client_for):
    examples.share(link, ada)

    assert "You share where you are with" in client_for(ada).get(path).text
    assert "You share where you are with" not in client_for(bo).get(path).text
