"""Road fits and commutes in the workers."""

from concurrent.futures import ThreadPoolExecutor
from datetime import date

import pytest
from django.db import connection, transaction
from django.db.models import F

from analysis import tasks
from analysis.events import timeline_changed
from analysis.models import Commute, Period, Place, Progress, Route, Trip
from analysis.schedule import FITS, is_pending
from analysis.store import fits, refits, steps
from base.locks import ANALYSIS_LOCK, try_lock
from base.times import to_ms
from ingest.columns import Points
from roads import regions
from roads.atlas import Atlas
from simulation import TAVEUNI, THRIFTY, Person, live, record
from tests.analysis.stored import results, send, simulated, town
from tests.workers import rounds_of

pytestmark = pytest.mark.django_db(transaction=True)


@pytest.fixture
def points():
    return simulated(12, THRIFTY)[1]


@pytest.fixture
def fitted(monkeypatch):
    """The start of each track that is fitted, in turn."""
    starts_ms, fit = [], fits.fit_to_roads
    monkeypatch.setattr(fits, "fit_to_roads", lambda *trip: starts_ms.append(trip[0]["time_ms"][0]) or fit(*trip))
    return starts_ms


def test_a_new_region_refits_and_renames_by_itself_and_its_removal_undoes_that(ada, points, add_region):
    send(ada, points)
    without_roads, changes = results(ada), []
    timeline_changed.listeners.append(lambda _, start, end: changes.append({"start": start, "end": end}))

    region = add_region()
    assert is_pending(ada.pk)
    tasks.sweep()

    timeline_changed.listeners.pop()
    assert not is_pending(ada.pk)
    assert set(Commute.objects.values_list("fitted", flat=True)) == {True}
    assert Place.objects.filter(role="").exclude(name=F("town")).exists()
    for trip in Trip.objects.filter(fitted=True):
        assert any(change["start"] <= trip.start < change["end"] for change in changes)
    regions.remove(region)
    tasks.sweep()
    assert results(ada) == without_roads


def test_a_region_that_comes_or_goes_refits_only_the_trips_in_it(ada, points, add_region, fitted, monkeypatch):
    monkeypatch.setattr(refits, "MOST_CHECKS_A_STEP", 7)
    add_region()
    abroad = record(live(town(TAVEUNI), Person(seed=2), date(2026, 6, 1), days=4), THRIFTY, seed=2).points
    send(ada, Points.concatenate([points, abroad]).distinct())
    before = results(ada)
    trips_abroad = Trip.objects.filter(start_date__gte=date(2026, 5, 1))
    starts_ms = sorted(to_ms(trip.start) for trip in trips_abroad)

    fitted.clear()
    island = add_region(TAVEUNI)
    tasks.sweep()
    assert sorted(fitted) == starts_ms
    assert trips_abroad.filter(fitted=True).exists()

    fitted.clear()
    regions.remove(island)
    tasks.sweep()
    assert sorted(fitted) == starts_ms
    assert results(ada) == before


def test_a_newer_algorithm_fits_every_trip_again(ada, points, add_region):
    add_region()
    send(ada, points)
    before = results(ada)
    Trip.objects.update(fit_version=F("fit_version") - 1, distance_m=1)
    Progress.objects.update(algorithm_version=F("algorithm_version") - 1)

    tasks.sweep()

    assert results(ada) == before


def test_trips_are_fitted_once_each_newest_first_with_few_router_calls(ada, points, add_region, fitted, monkeypatch):
    calls, route = [], Atlas.route
    monkeypatch.setattr(Atlas, "route", lambda *request: calls.append(1) or route(*request))
    monkeypatch.setattr(fits, "MOST_TRIPS_A_STEP", 10)
    add_region()

    send(ada, points)

    assert fitted == sorted(set(fitted), reverse=True)
    assert len(fitted) == Trip.objects.count() > 20
    assert len(calls) <= 5 * len(fitted)


def test_an_unchanged_trip_is_not_fitted_again(ada, points, add_region, fitted, client_for):
    add_region()
    send(ada, points[:-1])
    fitted.clear()

    send(ada, points)
    assert client_for(ada).delete("/api/v1/work/").status_code < 300

    # The new point moves the last visit's centre a little, and with it the end of the last trip.
    assert set(fitted) <= {to_ms(Trip.objects.latest("start").start)}


def test_while_trips_are_fitted_the_person_is_pending_but_not_locked(ada, points, add_region, monkeypatch):
    seen = []

    def another_worker():
        with transaction.atomic():
            seen.append((try_lock(ANALYSIS_LOCK, ada.pk), is_pending(ada.pk)))
        assert not list(rounds_of(FITS, ada))  # It finds the fitting taken, and leaves it alone.
        connection.close()

    def fit_some(owner_id):
        with ThreadPoolExecutor() as pool:
            pool.submit(another_worker).result()
        return fits.fit_some(owner_id)

    monkeypatch.setattr(steps, "fit_some", fit_some)
    add_region()
    send(ada, points[:300])

    assert set(seen) == {(True, True)}


def test_correcting_work_redoes_the_commutes_and_undoing_it_brings_them_back(ada, points, client_for):
    send(ada, points)
    client, found = client_for(ada), results(ada)["commutes"]

    correction = client.delete("/api/v1/work/").json()
    assert not Commute.objects.exists()
    assert not Route.objects.exists()
    client.delete(f"/api/v1/corrections/{correction['id']}/")
    assert results(ada)["commutes"] == found != []

    gym = Place.objects.filter(role="").order_by("lat").first()
    client.put("/api/v1/work/", {"lat": gym.lat, "lon": gym.lon}, format="json")
    assert Period.objects.get(role="work").corrected
    assert not Commute.objects.filter(start__in=[commute["start"] for commute in found]).exists()
