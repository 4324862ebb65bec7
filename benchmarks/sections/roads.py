"""A commuter in a simulated town whose roads are installed. They are removed again, as the other sections use none."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from django.db.models.expressions import RawSQL

from analysis.core.commutes.road_fit import fit_trip
from analysis.core.items import TRACK_POINT, Mode
from analysis.models import Commute, Trip
from benchmarks.accounts import Account
from benchmarks.bench import Bench
from benchmarks.loading import Loaded, load
from benchmarks.routes import values_of
from benchmarks.sections import changes
from benchmarks.tables import JUDGED, UNJUDGED, Table, at_most, duration
from benchmarks.timing import p95, seconds_of
from roads.installed import installed_atlas
from roads.models import Region
from simulation import write_csv


def measure(bench: Bench) -> Iterator[Table]:
    account = Account(bench.server.address, "commuter")  # Before the others come, who would all be fitted too.
    extract, file = bench.folder / "town.osm.pbf", bench.folder / "commuter.csv"
    bench.town.write_extract(extract)
    rows = [["`roads`, a simulated town", duration(seconds_of(bench.server.command, "roads", str(extract))), *UNJUDGED]]
    write_csv(points := bench.fresh_points(bench.scale.sizes[0]), file)
    history = load(account, points, file)
    rows += [*_fitting(history), _refitting(history), *_requests(history, bench.scale.repeats)]
    account.send("DELETE", f"/api/v1/regions/{Region.objects.get().pk}/")
    account.wait_for_analysis()
    yield Table("Roads", ["what", *JUDGED], rows)


def _fitting(history: Loaded) -> list[list[str]]:
    """The stored commutes' trips, fitted once more in this process, where the router's calls can be counted."""
    person, atlas, calls = history.account.person, installed_atlas(history.account.person.pk), []

    def router(*request: Any) -> Any:
        calls.append(request)
        return atlas.route(*request)

    spans = list(Commute.objects.filter(owner=person).values_list("start", "end"))
    trips = [
        trip for start, end in spans for trip in Trip.objects.filter(owner=person, start__gte=start, start__lt=end)
    ]
    took_s = sum(
        seconds_of(fit_trip, np.frombuffer(trip.track, TRACK_POINT), Mode(trip.mode), router) for trip in trips
    )
    return [
        [f"router calls a commute, over {len(spans)}", *at_most(5, len(calls) / len(spans))],
        ["fitting a commute", duration(took_s / len(spans)), *UNJUDGED],
    ]


def _refitting(history: Loaded) -> list[str]:
    """Storing a fit writes the trip's row, which PostgreSQL then gives a new xmin."""
    trips = Trip.objects.filter(owner=history.account.person).values_list("digest", RawSQL("xmin::text", []))
    before = dict(trips.all())
    for change in changes.CHANGES.values():
        change(history, 0)
    history.account.wait_for_analysis()
    again = sum(before.get(digest, version) != version for digest, version in trips.all())
    return [f"of {len(before)} trips, fitted again after a new point and three corrections", *at_most(0, again)]


def _requests(history: Loaded, repeats: int) -> list[list[str]]:
    values, tiles = values_of(history), history.account.api("street-map/")["regions"][0]["tiles"]
    paths = {
        "a street tile, p95": tiles.replace("{z}/{x}/{y}", f"13/{values['xy13']}"),
        "names near a position, p95": f"/api/v1/names/?{values['position']}",
    }
    return [
        [name, duration(p95([seconds_of(history.account.send, "GET", path) for _ in range(repeats)])), *UNJUDGED]
        for name, path in paths.items()
    ]
