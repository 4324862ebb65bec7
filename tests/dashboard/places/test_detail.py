import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from analysis.models import Place
from dashboard.places.detail import seconds_by_week_hour
from tests.dashboard.rows import add_place, add_visit


def test_the_week_is_in_the_local_time_of_the_place(ada, stranger, client_for):
    bar = add_place(ada, "Bar")
    add_visit(ada, "2026-03-01T23:30", "2026-03-02T01:00", "Asia/Kolkata", place=bar)  # From a Sunday.

    reply = client_for(ada).get(f"/api/v1/places/{bar.key}/").json()

    assert (reply["week"][6][23], reply["week"][0][0]) == (1800, 3600)
    assert np.sum(reply["week"]) == reply["seconds"] == 5400
    assert (reply["first_date"], reply["last_date"]) == ("2026-03-01", "2026-03-02")
    assert client_for(stranger).get(f"/api/v1/places/{bar.key}/").status_code == 404
    assert client_for(stranger).get(f"/places/{bar.key}/").status_code == 404


@given(st.lists(st.tuples(st.integers(-30_000, 30_000), st.integers(0, 30_000)), min_size=1, max_size=5))
def test_the_week_equals_counting_minute_by_minute(spans):
    starts, lengths = np.array(spans).T
    minutes = np.concatenate([np.arange(start, start + length) for start, length in spans])

    counted = np.bincount(minutes // 60 % 168, minlength=168) * 60

    assert (seconds_by_week_hour(starts * 60, (starts + lengths) * 60).ravel() == counted).all()


def test_visits_come_in_pages_newest_first(ada, client_for):
    gym = add_place(ada, "Gym")
    for day in range(1, 26):
        add_visit(ada, f"2026-03-{day:02}T08:00", f"2026-03-{day:02}T09:00", place=gym)

    reply = client_for(ada).get(f"/api/v1/places/{gym.key}/?page=2").json()

    assert (reply["count"], reply["page"]) == (25, 2)
    assert [visit["start"][8:10] for visit in reply["visits"]] == ["05", "04", "03", "02", "01"]


def test_a_place_hidden_and_then_moved_knows_what_hid_it(ada, errand_day, client_for):
    client, place = client_for(ada), Place.objects.earliest("lat")
    at = {"lat": place.lat, "lon": place.lon}
    hidden = client.post("/api/v1/corrections/", {"edit": "hide_place", "at": at}, format="json").json()
    client.post("/api/v1/corrections/", {"edit": "move_place", "at": at, "to": at | {"lon": 9.6}}, format="json")

    assert client.get(f"/api/v1/places/{place.key}/").json()["hidden_by"] == hidden["id"]
