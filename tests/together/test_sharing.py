import base64
from datetime import timedelta

import pytest
from django.utils import timezone

from accounts.consent import set_consent
from accounts.devices import add_phone
from accounts.models import Person
from analysis.models import LastSeen
from analysis.rebuild import rebuild
from base.times import to_ms
from ingest.batch import Batch
from ingest.columns import Points
from ingest.models import Point
from ingest.writer import write_batch
from jobs.tasks import work_in_place
from tests.conftest import make_person
from tests.together.conftest import ADAS_HOME, CAFE, CLINIC, report
from together import examples
from together.models import Share

VERSAILLES = (48.8049, 2.1304)


@pytest.fixture
def seen_by(client_for):
    """All that someone gets: from the API, and in their OwnTracks app."""

    def look(person):
        login = base64.b64encode(f"me:{add_phone(person, 'OwnTracks')[1]}".encode()).decode()
        client = client_for(person)
        reply = client.post("/ingest/owntracks", {"_type": "status"}, "json", HTTP_AUTHORIZATION=f"Basic {login}")
        return client.get("/api/v1/friends/").json(), reply.json()

    return look


def share_url(link):
    return f"/api/v1/links/{link.pk}/share/"


def test_by_default_a_share_is_one_way_of_the_town_and_for_a_day(link, ada, bo, client_for, seen_by, wait):
    client_for(ada).put(share_url(link))
    wait(1)
    report(ada, CLINIC)

    [friend], [card, location] = seen_by(bo)

    assert (friend["town"], friend["is_exact"], card["name"]) == ("Paris", False, "ada (Paris)")
    assert (friend["lat"], friend["lon"]) == (location["lat"], location["lon"]) != CLINIC
    assert Share.objects.get().until - timezone.now() == pytest.approx(timedelta(days=1), abs=timedelta(minutes=5))
    assert seen_by(ada) == ([], [])


def test_town_only_is_the_same_anywhere_in_town(link, ada, bo, seen_by):
    def seen_from(spot):
        Point.objects.all().delete()
        LastSeen.objects.all().delete()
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


def test_a_town_changes_only_with_the_quarter_hour(link, ada, bo, seen_by, wait):
    wait(16 - timezone.now().minute % 15)
    examples.share(link, ada)
    towns = []
    for spot, minutes in [(CAFE, 10), (VERSAILLES, 5), (VERSAILLES, 0)]:
        report(ada, spot)
        towns.append(seen_by(bo)[0][0]["town"])
        wait(minutes)

    assert towns == ["Paris", "Paris", "Versailles"]


@pytest.fixture
def do(link, ada, client_for, wait):
    """Ada's steps, a minute apart. A late point is recorded at one step, and arrives at another."""
    client, url, recorded = client_for(ada), share_url(link), []
    steps = {
        "exact": lambda: client.put(url, {"is_exact": True}),
        "town": lambda: client.put(url),
        "pause": lambda: client.patch(url, {"is_paused": True}),
        "resume": lambda: client.patch(url, {"is_paused": False}),
        "stop": lambda: client.delete(url),
        "off": lambda: client.put("/api/v1/consent/", {"history": False}),
        "on": lambda: client.put("/api/v1/consent/", {"history": True}),
        "expire": lambda: wait(24 * 60),
        "point": lambda: report(ada, CLINIC),
        "ahead": lambda: report(ada, CLINIC, minutes_ago=-1.9),
        "record": lambda: recorded.append(timezone.now()),
        "arrive": lambda: report(ada, CLINIC, (timezone.now() - recorded.pop()) / timedelta(minutes=1)),
        "rebuild": lambda: (rebuild(ada.pk), work_in_place()),
    }

    def take(names):
        for name in names.split():
            assert getattr(steps[name](), "status_code", 200) < 300, name
            wait(1)

    return take


@pytest.mark.parametrize(
    "steps",
    [
        "point exact",
        "town pause point stop exact",
        "town point stop exact",
        "town point exact",
        "exact stop point exact",
        "exact expire point exact",
        "exact pause point exact",
        "exact pause point resume",
        "exact pause ahead resume",
        "exact pause record resume arrive",
        "town record exact arrive",
        "exact off record on resume arrive",
        "exact off on point",
    ],
)
def test_a_point_that_no_exact_share_allowed_when_it_was_recorded_never_shows(steps, do, bo, seen_by):
    do(steps)
    assert seen_by(bo)[0][0]["lat"] is None
    do("rebuild")
    assert seen_by(bo)[0][0]["lat"] is None

    do("resume point")
    assert seen_by(bo)[0][0]["lat"] == CLINIC[0]


@pytest.mark.parametrize(
    "steps",
    ["exact point exact", "exact record resume arrive", "exact point pause pause rebuild", "stop exact ahead"],
)
def test_a_step_taken_twice_loses_nothing_and_a_clock_may_be_a_little_ahead(steps, do, bo, seen_by):
    do(steps)

    assert seen_by(bo)[0][0]["lat"] == CLINIC[0]


def test_with_a_tablet_at_home_a_share_stays_with_the_phone(link, ada, bo, seen_by, wait):
    examples.share(link, ada, is_exact=True)
    spots, seen = [ADAS_HOME] * 2 + [CAFE] * 5 + [CLINIC] * 2, []
    for spot in spots:
        for name, at in (("Phone", spot), ("Tablet", ADAS_HOME)):
            wait(4)
            report(ada, at, name=name)
            seen.append(seen_by(bo)[0][0]["lat"])

    assert seen == [lat for lat, _ in spots for _ in range(2)]


def test_history_files_future_dates_and_impossible_points_are_not_where_i_am_now(link, ada, bo, seen_by):
    examples.share(link, ada, is_exact=True)
    report(ada, CAFE, minutes_ago=180)
    report(ada, CAFE, minutes_ago=-180)
    report(ada, (0, 0), minutes_ago=2)
    assert seen_by(bo)[1] == []

    write_batch(ada.pk, Batch(Points.of([to_ms(timezone.now()) - 1000], *CAFE)), import_id=7)
    work_in_place()
    assert seen_by(bo)[1] == []


def test_a_point_that_its_owner_rejects_is_taken_back_even_during_a_pause(do, ada, bo, client_for, seen_by):
    do("exact point pause")
    [friend], _ = seen_by(bo)

    rejection = {"edit": "reject_point", "start": friend["seen_at"], "at": {"lat": CLINIC[0], "lon": CLINIC[1]}}
    assert client_for(ada).post("/api/v1/corrections/", rejection, format="json").status_code == 201
    work_in_place()

    assert seen_by(bo)[0][0]["lat"] is None


def test_a_share_to_a_disabled_friend_can_be_seen_and_stopped(link, ada, bo, client_for, seen_by):
    examples.share(link, ada, is_exact=True)
    Person.objects.filter(pk=bo.pk).update(is_active=False)
    client = client_for(ada)

    assert "You share where you are with" in client.get("/").text
    assert "Stop sharing" in client.get(f"/together/links/{link.pk}/").text
    assert client.get("/api/v1/links/").json()[0]["my_share"]["is_exact"]
    assert client.delete(share_url(link)).status_code == 204

    Person.objects.filter(pk=bo.pk).update(is_active=True)
    report(ada, CAFE)
    assert seen_by(bo) == ([], [])


def test_turning_history_off_hides_a_share_and_leaves_it_to_be_stopped(link, ada, bo, client_for, seen_by):
    report(ada, CAFE)
    examples.share(link, ada)

    set_consent(ada, False)

    assert seen_by(bo) == ([], [])
    assert "Stop sharing" in client_for(ada).get(f"/together/links/{link.pk}/").text
    assert client_for(ada).patch(share_url(link), {"is_paused": False}).status_code == 403


def test_a_pause_looks_like_a_silent_phone_also_afterwards(link, ada, bo, client_for, seen_by, wait):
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
    assert all_that_bo_gets() == before
    wait(30)
    report(ada, VERSAILLES)
    assert seen_by(bo)[0][0]["town"] == "Versailles"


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
