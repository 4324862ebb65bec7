import pytest

from tests.dashboard.rows import add_place, add_visit


@pytest.fixture
def names(ada, client_for):
    cafe = add_place(ada, "Café Zürich", town="Chur", country="CH", category="food")
    sauna = add_place(ada, "Bad", town="Tromsø", country="NO")
    office = add_place(ada, "Work", role="work")
    add_visit(ada, "2026-03-01T08:00", "2026-03-01T09:00", place=cafe)
    add_visit(ada, "2026-03-02T08:00", "2026-03-02T18:00", place=office)
    add_visit(ada, "2026-03-03T08:00", "2026-03-03T11:00", place=sauna, note="Met Zoë here")
    add_visit(ada, "2026-03-04T08:00", "2026-03-04T09:00", place=cafe)
    add_visit(ada, "2026-03-05T08:00", "2026-03-05T09:00", place=add_place(ada, "Clinic", hidden=True))

    def listed(person=ada, **query):
        return [place["name"] for place in client_for(person).get("/api/v1/places/", query).json()["places"]]

    return listed


@pytest.mark.parametrize(
    ("words", "found"),
    [("ZURICH cafe", "Café Zürich"), ("tromso", "Bad"), ("norway", "Bad"), ("zoe", "Bad"), ("wörk", "Work")],
)
def test_search_ignores_case_and_accents(names, words, found):
    assert names(q=words) == [found]


def test_search_finds_no_pattern_hidden_place_or_place_of_another(names, stranger):
    assert names(q="%") == names(q="clinic") == names(stranger, q="zoe") == []


def test_sorting(names):
    assert names() == ["Work", "Bad", "Café Zürich"]
    assert names(sort="visits")[0] == "Café Zürich"
    assert names(sort="recent") == ["Café Zürich", "Bad", "Work"]
    assert names(sort="new") == ["Bad", "Work", "Café Zürich"]
    assert names(sort="name") == ["Bad", "Café Zürich", "Work"]


def test_filtering(names):
    kinds = {kind: names(kind=kind) for kind in ("food", "work", "other", "hidden")}

    assert kinds == {"food": ["Café Zürich"], "work": ["Work"], "other": ["Bad"], "hidden": ["Clinic"]}
    assert names(to="2026-03-01") == ["Café Zürich"]


@pytest.mark.parametrize("path", ["/places/", "/api/v1/places/"])
@pytest.mark.parametrize("query", ["sort=size", "kind=x", "q=%00", "from=soon"])
def test_a_bad_query_is_refused(ada, client_for, path, query):
    assert client_for(ada).get(f"{path}?{query}").status_code == 400


def test_an_airport_is_listed_only_when_asked_for(ada, client_for):
    orly = add_place(ada, "Orly", role="airport", category="transport")
    add_visit(ada, "2026-03-02 09:00", "2026-03-02 11:00", place=orly)
    get = client_for(ada).get

    assert [place["name"] for place in get("/api/v1/places/?kind=airport").data["places"]] == ["Orly"]
    for path in ("/", "/places/", "/places/?kind=transport", "/overview/"):
        assert "Orly" not in get(path).text
