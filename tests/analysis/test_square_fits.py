"""Trips on the roads of map squares, in the workers."""

import numpy as np
import pytest
from django.db import connection, transaction
from django.test.utils import CaptureQueriesContext

from analysis.map_areas.wanted import answer
from analysis.models import KnownRegion, Trip
from analysis.schedule import FITS, News, is_pending, tell
from analysis.store import fits, refits
from base.pieces import finish
from base.times import to_ms
from ingest.columns import Points
from roads.installing import install_extract
from roads.mercator import Tile
from roads.models import Square
from tests.analysis.stored import results, send
from tests.squares import give_squares
from tests.workers import rounds_of

pytestmark = pytest.mark.django_db(transaction=True)

NEW_YEAR_MS = 1_767_225_600_000
PERTH = (-31.945, 115.8405), (-31.918, 115.795)  # In two squares.
MONACO = (43.7300, 7.4150), (43.7460, 7.4340)


def drive(ends, day):
    """Two hours at each end, and a point on leaving and arriving."""
    minutes = np.r_[0:121:5, 130:251:5]
    lat_deg, lon_deg = np.array(ends)[(minutes > 120).astype(int)].T
    return Points.of(NEW_YEAR_MS + day * 86_400_000 + minutes * 60_000, lat_deg, lon_deg, accuracy_m=10)


def download(person, archive):
    give_squares(person, archive)
    tell(person.pk, News.SQUARES_CHANGED)


@pytest.fixture
def tiles(shared):
    return shared / "data/tiles"


@pytest.fixture
def fitted(monkeypatch):
    starts_ms, fit = [], fits.fit_to_roads
    monkeypatch.setattr(fits, "fit_to_roads", lambda *trip: starts_ms.append(trip[0]["time_ms"][0]) or fit(*trip))
    return starts_ms


def test_squares_that_come_or_go_refit_only_their_trips(ada, tiles, fitted, monkeypatch):
    monkeypatch.setattr(refits, "MOST_CHECKS_A_STEP", 1)
    send(ada, Points.concatenate([drive(PERTH, 0), drive(MONACO, 9)]).distinct())
    plain = results(ada)["trips"]
    in_perth = Trip.objects.filter(start_date__day=1, mode="drive")
    in_monaco = Trip.objects.filter(start__gt=in_perth.get().end).exclude(mode="flight")

    download(ada, tiles / "perth.pmtiles")
    assert in_perth.get().fitted
    assert 1.1 < in_perth.get().distance_m / in_perth.get().track_distance_m < 1.6
    fitted.clear()
    download(ada, tiles / "monaco.pmtiles")
    assert fitted == [to_ms(in_monaco.get(fitted=True).start)]
    assert not KnownRegion.objects.exists()

    fitted.clear()
    with transaction.atomic():
        refits.drop_squares(ada.pk, Square.objects.filter(key=Tile.at(*MONACO[0], 11).key))
    assert fitted == [to_ms(in_monaco.get(fitted=False).start)]
    answer(ada.pk, download=False, remove=True)
    assert results(ada)["trips"] == plain
    assert not is_pending(ada.pk)


def test_a_new_trip_is_fitted_as_an_old_one_and_only_with_ones_own_squares(ada, bo, tiles):
    download(ada, tiles / "perth.pmtiles")
    for person in (ada, bo):
        send(person, drive(PERTH, 0))
    assert (Trip.objects.get(owner=ada).fitted, Trip.objects.get(owner=bo).fitted) == (True, False)

    download(bo, tiles / "perth.pmtiles")

    assert Trip.objects.get(owner=bo).path == Trip.objects.get(owner=ada).path


def test_a_fit_under_way_is_not_stored_once_its_squares_have_gone(ada, tiles, workers, monkeypatch):
    send(ada, drive(PERTH, 0))
    workers.stop()
    download(ada, tiles / "perth.pmtiles")
    monkeypatch.setattr(fits, "STEP_S", 0)
    turns = rounds_of(FITS, ada)
    for _ in range(20):
        next(turns)
    assert not Trip.objects.get().fitted

    answer(ada.pk, download=False, remove=True)
    list(turns)
    workers.start()

    assert not Trip.objects.get().fitted
    assert not is_pending(ada.pk)


def test_fitting_a_trip_reads_only_the_squares_that_it_lies_in(ada, tiles):
    download(ada, tiles / "perth.pmtiles")
    send(ada, drive(PERTH, 0))
    Trip.objects.update(fit_version=0)

    with CaptureQueriesContext(connection) as queries:
        assert finish(fits.fit_some(ada.pk))[0].changes["fitted"]

    asked = [query["sql"] for query in queries if "roads_square" in query["sql"]]
    assert all('"roads_square"."key" = ' in sql or sql.endswith("LIMIT 1") for sql in asked)


def test_a_region_wins_over_squares(ada, shared, tiles, settings, tmp_path):
    settings.CACHE_DIR = tmp_path / "cache"
    install_extract(shared / "data/roads/monaco.osm.pbf", "Monaco")
    send(ada, drive(MONACO, 0))
    by_region = Trip.objects.get(fitted=True).path

    download(ada, tiles / "monaco.pmtiles")

    assert Trip.objects.get().path == by_region
