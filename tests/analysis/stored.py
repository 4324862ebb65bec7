"""What the analysis has stored, in a form that can be compared."""

from datetime import date
from functools import cache
from shutil import copytree
from unittest.mock import patch

from analysis import models
from analysis.core.corrections import TIMELINE_EDITS, Edit
from analysis.core.timeline.build import build_timeline
from analysis.geodata.world import offline_world
from analysis.schedule import is_pending
from analysis.store.rows import digest_of, load_corrections
from base.times import EARLIEST_MS, LATEST_MS, to_ms
from ingest.batch import Batch
from ingest.reading import read_cuts, read_points, read_reports
from ingest.writer import write_batch
from roads import installing
from roads.build import build_region
from simulation import BEAUCE, MIXED, Person, Town, live, record

FIRST_DAY = date(2026, 3, 23)  # A Monday; the clocks change on the Sunday after.
DERIVED_FROM_IDS = {
    "map_version",
    "id",
    "carried_device_id",
    "owner_id",
    "place_id",
    "route_id",
    "position",
    "key",
}  # A place keeps its first key.


@cache
def town(site=BEAUCE):
    return Town(1, site)


@cache
def simulated(days, phone=MIXED, seed=1, **traits):
    life = live(town(), Person(seed=seed, **traits), FIRST_DAY, days=days)
    return life, record(life, phone, seed=seed).points.distinct()


def build_town(tmp_path_factory, site=BEAUCE, street_map=False):
    """The folder of the simulated town's region, built once for all tests."""
    folder = tmp_path_factory.getbasetemp() / f"{site.name}-{street_map}"
    if not folder.exists():
        town(site).write_extract(extract := folder.with_suffix(".osm.pbf"))
        build_region(extract, folder, street_map=street_map)
    return folder


def install_town(tmp_path_factory, site=BEAUCE):
    """Install the simulated town as a region, sparing the child process that would build it again."""
    built = build_town(tmp_path_factory, site, street_map=True)
    with patch.object(
        installing, "build_in_child_process", lambda _, folder, __: copytree(built, folder, dirs_exist_ok=True)
    ):
        return installing.install_extract(built.with_suffix(".osm.pbf"), "Town" if site is BEAUCE else site.name)


def send(person, points):
    write_batch(person.pk, Batch(points))


def results(person):
    def rows(model, *order, also=()):
        names = [field.attname for field in model._meta.concrete_fields if field.attname not in DERIVED_FROM_IDS]
        return list(model.objects.filter(owner=person).order_by(*order).values(*names, *also))

    return {
        "visits": rows(models.Visit, "start", also=["place__lat", "place__lon"]),
        "trips": rows(models.Trip, "start"),
        "rejections": rows(models.Rejection, "time", "position_hash"),
        "days": rows(models.Day, "utc_date"),
        "places": rows(models.Place, "lat", "lon"),
        "periods": rows(models.Period, "role", "start"),
        "commutes": rows(models.Commute, "start", also=["route__key"]),
        "routes": rows(models.Route, "key", also=["key"]),
    }


def items(person):
    found = [*models.Visit.objects.filter(owner=person), *models.Trip.objects.filter(owner=person)]
    return sorted(found, key=lambda item: item.start)


def assert_as_if_all_at_once(person):
    """The stored timeline is the one that `analyze` would make, which reads every point together."""
    everything = person.pk, EARLIEST_MS, LATEST_MS
    (visits, trips), (cuts, remnants) = read_reports(*everything), read_cuts(*everything)
    whole = build_timeline(
        read_points(*everything),
        offline_world(),
        software=dict(person.device_set.values_list("pk", "software")),
        reported_visits=visits,
        reported_trips=trips,
        corrections=load_corrections(person.correction_set.filter(edit__in={*TIMELINE_EDITS, Edit.SET_WAY_MODE})),
        cuts=cuts,
        remnants=remnants,
    )
    expected = sorted((item.start_ms, item.end_ms, digest_of(item)) for item in (*whole.visits, *whole.trips))
    assert not is_pending(person.pk)
    assert [(to_ms(item.start), to_ms(item.end), item.digest) for item in items(person)] == expected
    assert person.rejection_set.count() == (whole.reasons != 0).sum()
