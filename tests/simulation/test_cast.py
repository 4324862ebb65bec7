import csv
from collections import defaultdict
from datetime import UTC, datetime, timedelta

import pytest

from analysis.core.geo import distance_m
from simulation import BEAUCE
from simulation.cast import demo_cast, demo_town
from simulation.herd import herd_csv

END = datetime(2026, 6, 10, 13, 30, tzinfo=UTC)


def test_the_cast_has_months_of_history_up_to_the_moment_asked_for(town):
    cast = demo_cast(town, END)

    for member in cast:
        assert 0 <= END.timestamp() - member.points.time_ms[-1] / 1000 < 7 * 3600
        assert len(member.life.commutes) > 80
    assert (len(cast[0].life.homes), len(cast[0].life.flights)) == (2, 6)


@pytest.mark.parametrize("days_later", [0, 3], ids=["Wednesday", "Saturday"])
def test_the_leads_last_day_is_a_full_one(days_later):
    end = END + timedelta(days_later)

    lead = demo_cast(demo_town(), end)[0]

    midnight_ms = end.replace(hour=0, minute=0).timestamp() * 1000
    assert {"gym", "supermarket"} <= {
        visit.place.category for visit in lead.life.visits if visit.start_ms > midnight_ms
    }


def test_some_deer_keep_together_and_some_apart():
    tracks = defaultdict(dict)
    for name, time, lat, lon in list(csv.reader(herd_csv(BEAUCE, END, days=5).splitlines()))[1:]:
        tracks[name][time] = (float(lat), float(lon))

    def apart_m(a, b):
        return [distance_m(*tracks[a][time], *tracks[b][time]) for time in tracks[a].keys() & tracks[b].keys()]

    assert max(apart_m("Bracken", "Fern")) < 250 < min(apart_m("Flint", "Thorn"))
