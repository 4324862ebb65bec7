import re
from datetime import UTC, date, datetime, timedelta

import numpy as np
import pytest
from django.template import engines

from accounts.devices import add_phone
from analysis.models import LastSeen, Place
from base.times import DAY_MS, MINUTE_MS, to_ms
from dashboard.frame.ranges import DateRange
from ingest.admission import Phone
from ingest.columns import Points
from ingest.writer import write_from_phone
from simulation import THRIFTY, Person, Town, live, record
from tests.analysis.stored import send


def keys(person):
    return dict(Place.objects.filter(owner=person).values_list("role", "key"))


def test_routes_weekdays_and_months_add_up_to_the_commutes(commuter, life, client_for):
    client = client_for(commuter)

    found = client.get("/api/v1/commutes/").json()
    april = client.get("/api/v1/commutes/?direction=to_work&from=2026-04-01").json()

    assert len(found["commutes"]) == len(life.commutes) == sum(route["commutes"] for route in found["routes"])
    assert sum(route["share"] for route in found["routes"]) == pytest.approx(2, abs=0.01)
    assert [month["month"] for month in found["months"]] == ["2026-03-01", "2026-04-01"]
    true_s = sum(trip.end_ms - trip.start_ms for trip in life.commutes) / 1000
    assert sum(month["seconds"] for month in found["months"]) == pytest.approx(true_s, rel=0.15)
    assert [day["weekday"] for day in april["weekdays"]] == [0, 1, 2, 3, 4]
    assert all("07:00" < day["departure"] < "09:30" for day in april["weekdays"])
    assert {(each["direction"], each["start"][:7], each["start"][-6:]) for each in april["commutes"]} == {
        ("to_work", "2026-04", "+02:00")
    }


def test_the_card_for_other_pages_shows_both_ways_or_nothing(commuter, rf):
    card, request = engines["django"].from_string("{% load ui %}{% usual_commute dates %}"), rf.get("/")
    request.user = commuter

    assert {"To work", "To home"} <= set(re.findall(r"To \w+", card.render({"dates": DateRange()}, request)))
    assert card.render({"dates": DateRange(last=date(2020, 1, 1))}, request).strip() == ""


def test_any_two_places_are_only_their_owners_to_ask_about(commuter, stranger, admin, client_for):
    client, place = client_for(commuter), keys(commuter)
    between = f"?origin={place['home']}&destination={place['work']}"

    found = client.get(f"/api/v1/commutes/{between}").json()["commutes"]
    to_work = client.get("/api/v1/commutes/?direction=to_work").json()["commutes"]

    assert [each | {"direction": "to_work"} for each in found] == to_work != []
    one = f"commutes/{found[0]['id']}/"
    for url in (f"/api/v1/commutes/{between}", f"/api/v1/{one}", f"/api/v1/{one}{between}", f"/{one}"):
        assert [client_for(person).get(url).status_code for person in (commuter, stranger, admin)] == [200, 404, 404]
    assert client_for(stranger).get("/api/v1/commutes/").json()["commutes"] == []


def test_the_next_commute_skips_the_weekend_and_says_when_to_leave(commuter, client_for, set_now):
    client = client_for(commuter)

    coming = client.get("/api/v1/commutes/next/?arrive_by=09:00").json()["next"]
    set_now(datetime(2026, 4, 15, 9, tzinfo=UTC))  # At work on a Wednesday.
    from_work = client.get("/api/v1/commutes/next/").json()["next"]

    assert (coming["direction"], coming["arrive_by"]) == ("to_work", "2026-04-20T09:00:00+02:00")
    allowed = datetime.fromisoformat(coming["arrive_by"]) - datetime.fromisoformat(coming["leave_by"])
    assert coming["route"]["typical_s"] < allowed.total_seconds() < 3 * coming["route"]["typical_s"]
    assert (from_work["direction"], from_work["usual_departure"][:10]) == ("to_home", "2026-04-15")
    assert client.get("/api/v1/commutes/now/").json() == {"running_late": False, "under_way": None}

    client.delete("/api/v1/work/?from=2026-04-15T00:00:00Z")
    assert client.get("/api/v1/commutes/next/").json() == {"next": None}


def test_a_job_that_is_yet_to_end_still_has_a_next_commute(commuter, client_for):
    client = client_for(commuter)

    client.delete("/api/v1/work/?from=2026-09-01T00:00:00Z")

    assert client.get("/api/v1/commutes/next/").json()["next"]["direction"] == "to_work"


def test_a_commute_at_its_usual_pace_raises_no_alert(ada, set_out, client_for):
    set_out(0)

    now = client_for(ada).get("/api/v1/commutes/now/").json()

    assert (now["running_late"], now["under_way"]["direction"]) == (False, "to_work")
    assert abs(now["under_way"]["behind_s"]) < 180


@pytest.mark.parametrize("minutes", [8, 25])  # The longer standstill makes a visit.
def test_a_standstill_raises_the_alert_until_the_points_grow_stale(ada, set_out, set_now, client_for, minutes):
    held_up_at = set_out(minutes)

    now = client_for(ada).get("/api/v1/commutes/now/").json()
    set_now(held_up_at + timedelta(minutes=20))
    later = client_for(ada).get("/api/v1/commutes/now/").json()

    assert now["running_late"]
    assert now["under_way"]["behind_s"] == pytest.approx(minutes * 60, abs=180)
    assert now["under_way"]["other_route"]["id"] != now["under_way"]["route"]["id"]
    assert later == {"running_late": False, "under_way": None}


def test_a_tablet_at_home_does_not_silence_the_alert(ada, life, set_out, client_for):
    times_ms = np.arange(life.start_ms + 20 * DAY_MS, to_ms(set_out(8)), 20 * MINUTE_MS)
    times_ms = np.append(times_ms, to_ms(LastSeen.objects.get().seen_at) - np.arange(-500, 30 * MINUTE_MS, 20_000))
    home, tablet = life.homes[0].place, Phone(ada.pk, add_phone(ada, "Tablet")[0].pk, "owntracks")

    write_from_phone(tablet, Points.of(times_ms, home.lat_deg, home.lon_deg, accuracy_m=15))

    assert client_for(ada).get("/api/v1/commutes/now/").json()["running_late"]


@pytest.mark.parametrize(
    ("url", "status"),
    [
        ("commutes/?direction=up", 400),
        ("commutes/?origin=1-2", 400),
        ("commutes/?origin=a&destination=%00", 400),
        ("commutes/?origin=a&destination=b", 404),
        ("commutes/?from=soon", 400),
        ("commutes/99999999999999/", 404),
        ("commutes/999999999999999999/", 404),
    ],
)
def test_a_bad_request_is_refused_by_the_page_and_the_api(ada, client_for, url, status):
    assert [client_for(ada).get(prefix + url).status_code for prefix in ("/", "/api/v1/")] == [status, status]


def test_a_time_that_is_none_is_refused(ada, client_for):
    assert "arrive_by" in client_for(ada).get("/api/v1/commutes/next/?arrive_by=25:00").json()


def test_after_a_house_move_what_is_usual_comes_from_the_new_home_alone(transactional_db, ada, client_for):
    life = live(Town(1), Person(seed=7, moves_on_day=42), date(2026, 3, 2), days=70)
    send(ada, record(life, THRIFTY.faultless(), seed=7).points)
    moved = client_for(ada).get("/api/v1/summary/").json()["homes"][-1]["from"]

    found = client_for(ada).get("/api/v1/commutes/").json()
    overview = client_for(ada).get("/overview/?from=2026-03-01&to=2026-06-01")

    later = [one for one in found["commutes"] if one["end"] >= moved]
    assert 0 < len(later) < len(found["commutes"]) / 2
    for usual in found["weekdays"]:
        alike = [one for one in later if one["route"] == usual["route"]]
        assert min(one["duration_s"] for one in alike) <= usual["typical_s"] <= max(one["duration_s"] for one in alike)
    assert {route["id"] for route in overview.context["routes"]} <= {one["route"] for one in later}
    assert "Since your home or workplace changed" in overview.text
