import pytest
from django.template import Context, Template
from lxml import html

from accounts.models import Person
from tests.pages import HOSTILE_NAME


def drawn(tag, **context):
    return html.fromstring("<div>" + Template("{% load charts %}" + tag).render(Context(context)) + "</div>")


def test_stacked_bars_stand_on_each_other_under_a_round_top():
    series = [("Walk", "walk"), ("Drive", "drive")]

    chart = drawn("{% stacked_chart rows series 'Distance' %}", rows=[("May", [10, 20])], series=series)

    assert [(bar.get("y"), bar.get("height")) for bar in chart.iter("rect")] == [
        ("75.00%", "25.00%"),
        ("25.00%", "50.00%"),
    ]
    assert [text.text for text in chart.iter("text")] == ["0", "20", "40", "May"]


@pytest.mark.parametrize("rows", [[], [("May", 0)]])
def test_nothing_to_show_still_gives_an_axis(rows):
    assert len(drawn("{% bar_chart rows 'Hours' %}", rows=rows).findall(".//line")) == 3


def test_a_mark_beyond_the_histogram_stands_at_its_edge():
    chart = drawn("{% histogram counts edges 'Meetings' mark=41 %}", counts=[5, 9], edges=[0, 1, 2])

    assert chart.find_class("chart-marker")[0].get("x1") == "100.00%"


def test_the_week_grid_starts_on_the_persons_first_day():
    sundays_only = [[0] * 24] * 6 + [[60] * 24]

    chart = drawn("{% week_grid seconds person 'When' %}", seconds=sundays_only, person=Person(week_start=6))

    assert chart.find(".//text").text == "Sun"
    assert {cell.get("y") for cell in chart.iter("rect") if cell.get("opacity")} == {"0"}


@pytest.mark.parametrize("tag", ["{% bar_chart rows name %}", "{% share_bar parts %}"])
def test_names_stay_text(tag):
    chart = drawn(tag, name=HOSTILE_NAME, rows=[(HOSTILE_NAME, 1)], parts=[(HOSTILE_NAME, "home", 1, "1 h")])

    assert HOSTILE_NAME in chart.text_content()
    assert chart.find(".//img") is None
