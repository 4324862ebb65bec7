"""The steps over a whole history, for someone with far more visits and places than most."""

import gc
from collections.abc import Iterator
from time import perf_counter

from django.db import connection, transaction

from accounts.deletion import delete_account
from accounts.models import Person
from analysis import models
from analysis.store.history import label_places, store_history
from analysis.store.rows import copy_rows, digest_of, trip_row, visit_row
from analysis.warm_up import warm_up
from benchmarks.accounts import Account
from benchmarks.bench import Bench
from benchmarks.tables import JUDGED, Table, at_most, duration
from benchmarks.timing import seconds_of
from simulation.courier import courier

YEARS = (1, 5)
TRIES = 2
AT_FIRST = "places, home, work and commutes, at first"


def measure(bench: Bench) -> Iterator[Table]:
    warm_up()
    short, long = (
        timings_s(store_courier(Account(bench.server.address, f"courier-{years}").person, years, bench.seed))
        for years in YEARS
    )
    rows = []
    for what in short:
        short_s, long_s = sum(short[what]), sum(long[what])
        rows.append([what, duration(short_s), duration(long_s), *at_most(7, long_s / short_s, "×")])
    longest_s = [max(max(pieces) for pieces in timed.values()) for timed in (short, long)]
    rows.append(["the longest piece of work", *map(duration, longest_s), *at_most(1, longest_s[1], " s")])
    note = (
        "A simulated courier makes 22,000 visits a year. The times include the database's. It takes "
        "several deliveries to make a place, so at first five years have about 13 times the places to store, "
        "and 18 times the visits to give a place."
    )
    yield Table("A courier's history", ["what", "one year", "five years", *JUDGED], rows, note)


def store_courier(person: Person, years: int, seed: int) -> Person:
    """The visits and trips are stored as the timeline's step would leave them, with no points behind them."""
    visits, trips = courier(years, seed)
    own = {"owner_id": person.pk}
    copy_rows(models.Visit, (visit_row(visit) | own | {"digest": digest_of(visit), "role": ""} for visit in visits))
    copy_rows(models.Trip, (trip_row(trip) | own | {"digest": digest_of(trip)} for trip in trips))
    with connection.cursor() as cursor:
        cursor.execute("ANALYZE analysis_visit, analysis_trip")
    return person


def timings_s(person: Person) -> dict[str, list[float]]:
    """How long each piece of each run takes. No job is asked for, so no worker joins in."""
    timed = {AT_FIRST: _pieces_s(person), "the same again": min((_pieces_s(person) for _ in range(TRIES)), key=sum)}
    places = list(models.Place.objects.filter(owner=person, role="").order_by("lat")[:TRIES])
    models.Correction.objects.create(owner=person, edit="rename_place", at=places[0].position, text="Dock 4")
    timed["a place's name"] = [seconds_of(transaction.atomic(label_places), person.pk)]
    tries = []
    for place in places:
        moved = models.Correction.objects.create(owner=person, edit="set_home", at=place.position)
        tries.append(_pieces_s(person))
        moved.delete()
        tries[-1] += _pieces_s(person)
    timed["another home, and its undo"] = min(tries, key=sum)
    delete_account(person)
    return timed


def _pieces_s(person: Person) -> list[float]:
    gc.collect()  # Or this run would pay for what the last one left.
    pieces, took_s, has_more = store_history(person.pk), [], True
    while has_more:
        started_s = perf_counter()
        with transaction.atomic():
            has_more = next(pieces, False) is None
        took_s.append(perf_counter() - started_s)
    return took_s
