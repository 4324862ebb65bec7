from tests.conftest import make_person
from tests.dashboard.rows import add_place, add_visit, move_house


def test_a_new_accounts_summary_is_empty(ada, client_for):
    summary = client_for(ada).get("/api/v1/summary/").json()

    assert summary.items() >= {"points": 0, "analysis_pending": False}.items()
    assert summary["homes"] == summary["works"] == []


def test_a_new_account_is_led_from_opting_in_to_a_file_or_a_phone(ada, client_for):
    undecided = client_for(make_person("newcomer", opted_in_at=None)).get("/").text
    opted_in = client_for(ada).get("/").text

    assert "Read and decide" in undecided
    assert "Import a file" not in undecided
    assert "Import a file" in opted_in
    assert "Connect a phone" in opted_in


def test_the_summary_dates_each_home_in_local_time(ada, stranger, client_for):
    move_house(ada)

    homes = client_for(ada).get("/api/v1/summary/").json()["homes"]

    assert [(home["lat"], home["lon"], home["from"], home["until"], home["name"]) for home in homes] == [
        (47.1, 9.5, None, "2026-03-10T00:00:00+01:00", "Old flat"),
        (47.2, 9.5, "2026-03-10T00:00:00+01:00", None, "New flat"),
    ]
    assert client_for(stranger).get("/api/v1/summary/").json()["homes"] == []


def test_a_range_shows_only_the_home_of_that_time(ada, client_for):
    move_house(ada)

    page = client_for(ada).get("/?from=2026-03-10").text

    assert all(text in page for text in ("New flat", "Provisional", "Not enough to tell"))
    assert "Old flat" not in page


def test_the_api_gives_the_pages_figures(ada, client_for):
    move_house(ada)
    client = client_for(ada)

    spent = client.get("/api/v1/time-spent/?to=2026-03-11").json()

    assert (spent["home_s"], spent["work_s"]) == ((14 + 6) * 3600, 0)
    assert spent["places"] == client.get("/?to=2026-03-11").context["drawn"]["places"]


def test_a_long_ranking_has_pages_while_the_map_has_every_place(ada, client_for):
    for minute in range(55):
        add_visit(ada, f"2026-03-01T08:{minute:02}", f"2026-03-01T08:{minute:02}:30", place=add_place(ada, "Stop"))

    shown = client_for(ada).get("/?page=2").context

    assert (len(shown["ranking"]), len(shown["drawn"]["places"])) == (5, 55)


def test_places_to_pick_are_ones_own_and_the_nearest_come_first(ada, stranger, client_for):
    add_place(ada, "Far café", 47.3)
    add_place(ada, "Near café", 47.11)
    add_place(stranger, "Their café")
    flat = add_place(ada, "Flat")

    choices = client_for(ada).get("/api/v1/place-choices/", {"q": "CAF", "near": flat.key}).json()

    assert [(place["name"], round(place["distance_m"], -2)) for place in choices] == [
        ("Near café", 1100),
        ("Far café", 22200),
    ]
