"""What the analysis has stored, in a form that can be compared."""

from datetime import date
from functools import cache
from shutil import copytree
from unittest.mock import patch

from analysis import models
from ingest.batch import Batch
from ingest.writer import write_batch
from roads import installing
from roads.build import build_region
from simulation import BEAUCE, MIXED, Person, Town, live, record

FIRST_DAY = date(2026, 3, 23)  # A Monday; the clocks change on the Sunday after.
DERIVED_FROM_IDS = {"id", "owner_id", "place_id", "route_id", "position", "key"}  # A place keeps its first key.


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
