from datetime import date, timedelta

import pytest
from playwright.sync_api import expect

from analysis.models import Place, Visit
from dashboard.overview.charts import work_chart
from tests.dashboard.rows import add_place, add_visit
from tests.dashboard.travelled import travel_for_six_weeks
from tests.pages import HOSTILE_NAME, at_both_sizes, check_page


def test_a_place_is_new_only_in_the_range_of_its_first_visit(ada, client_for):
    old, new, hidden = add_place(ada, "Old"), add_place(ada, "New"), add_place(ada, "Hidden", hidden=True)
    for day, hours, place in [("02-27", 1, old), ("03-02", 3, old), ("03-03", 2, new), ("03-04", 9, hidden)]:
        add_visit(ada, f"2026-{day}T00:00", f"2026-{day}T{hours:02}:00", place=place)

    march = client_for(ada).get("/api/v1/overview/?from=2026-03-01").json()

    assert [place["name"] for place in march["top_places"]] == ["Old", "New"]
    assert [place["name"] for place in march["new_places"]] == ["New"]
    assert march["elsewhere_s"] == 14 * 3600


def test_years_of_work_are_shown_as_means_of_weeks():
    weeks = [{"first_date": date(2020, 1, 6) + timedelta(weeks=n), "seconds": n % 2 * 3600 * 40} for n in range(104)]

    chart = work_chart(weeks)

    assert (chart["weeks_per_bar"], chart["typical_s"]) == (2, 40 * 3600)
    assert {hours for _, hours in chart["rows"]} == {20}


@pytest.mark.parametrize("path", ["/overview/", "/places/", "/travel/", "/history/"])
def test_an_empty_page_leads_to_an_import_or_to_other_dates(ada, client_for, path):
    client = client_for(ada)

    assert "Import a file" in client.get(path).text
    assert "Show all time" in client.get(path, {"from": "1900-01-01", "to": "2999-12-31"}).text


@pytest.mark.parametrize(("year", "status"), [(1900, 200), (2999, 200), (0, 404), (10**9, 404)])
def test_a_review_of_any_year(ada, client_for, year, status):
    for path in (f"/travel/{year}/", f"/api/v1/travel/years/{year}/"):
        assert client_for(ada).get(path).status_code == status


@at_both_sizes
def test_from_the_overview_through_travel_to_a_journey(ada, page_for, viewport):
    travel_for_six_weeks(ada)
    Place.objects.update(name=HOSTILE_NAME)
    Visit.objects.filter(country="PT").update(town=HOSTILE_NAME)
    page = page_for(ada, viewport)

    page.goto("/overview/")
    for title in ("Hours at work by week", "Distance by mode", "New places", "Recent flights", "The usual commute"):
        expect(page.get_by_role("heading", name=title)).to_be_visible()
    expect(page.get_by_role("link", name=HOSTILE_NAME)).to_have_count(10)
    check_page(page, "overview")

    page.goto("/travel/")
    expect(page.get_by_role("row", name="Portugal").get_by_role("cell")).to_have_text("5")
    expect(page.get_by_role("rowheader", name=HOSTILE_NAME)).to_be_visible()
    check_page(page, "travel")

    page.get_by_role("link", name="2026", exact=True).click()
    expect(page.get_by_role("heading", level=1)).to_have_text("2026 in review")
    check_page(page, "year-in-review")

    expect(page.locator(".journey")).to_contain_text(HOSTILE_NAME)
    expect(page.locator(".journey")).to_have_attribute("href", "/history/?from=2026-04-09&to=2026-04-13")
