"""The steps over someone's whole history. They read visits and trips, never points."""

from math import inf

import numpy as np
from django.db import connection
from django.db.models import BigIntegerField, F, Q
from django.db.models.functions import Coalesce
from django.utils import timezone
from numpy.typing import NDArray

from analysis import models
from analysis.core.commutes.candidates import home_work_pairs
from analysis.core.corrections import PERIOD_EDITS, PLACE_EDITS
from analysis.core.places.find import find_places
from analysis.core.places.items import NO_PLACE, ONE_PLACE_WITHIN_M, Places, Role
from analysis.core.places.visit_columns import DETAILS, VisitColumns
from analysis.geodata.airports import airport_name
from analysis.lookup import Replay, replay
from analysis.map_areas.wanted import review
from analysis.models.columns import EpochMs
from analysis.schedule import LIVE_SPAN, note_results
from analysis.store.commutes import store_commutes
from analysis.store.places import ROWS_A_PIECE, StoredPlaces
from analysis.store.rows import array_text, load_corrections
from base.pieces import Pieces
from base.times import from_ms
from ingest.models import ChangedSpan
from ingest.reading import read_reported_places

VISITS_A_PIECE = 10_000
PLACING = np.dtype([("id", np.int64), ("place_id", np.int64), ("role", object)])  # Of a visit.


def store_history(owner_id: int) -> Pieces[None]:
    """Between two pieces the latest visits and trips may be replaced, and corrections may come and go."""
    is_whole = _is_whole(owner_id)
    visits, placings = yield from _read_visits(owner_id)
    stored = StoredPlaces(owner_id)
    corrections = (
        models.Correction.objects.filter(owner_id=owner_id).filter(edit__in=PLACE_EDITS | PERIOD_EDITS).in_force()
    )
    yield
    found = yield from find_places(
        visits,
        corrections=load_corrections(corrections),
        reported_places=read_reported_places(owner_id),
        namer=stored.namer(),
        airport_name=airport_name,
    )
    place_ids = yield from stored.store(found.places, is_whole=is_whole)
    replayed = replay(owner_id)
    _store_labels(owner_id, replayed)
    if is_whole:
        _store_reaches(owner_id, replayed)
    yield from _store_placings(found, place_ids, placings)
    yield from stored.drop_all_but(place_ids)
    _store_periods(owner_id, found)
    note_results(owner_id, home_finding=found.home_finding, work_finding=found.work_finding)
    yield
    yield from store_commutes(owner_id, home_work_pairs(visits, found))
    yield
    review(owner_id, is_whole=is_whole and _is_whole(owner_id))


def _is_whole(owner_id: int) -> bool:
    """While more than the latest points wait for analysis, the stored visits may not be all."""
    return not ChangedSpan.objects.filter(owner_id=owner_id, start__lt=timezone.now() - LIVE_SPAN).exists()


def label_places(owner_id: int) -> None:
    """Show the names, categories and hidings as they now stand, without reading a visit."""
    _store_labels(owner_id, replay(owner_id))
    note_results(owner_id)


def _read_visits(owner_id: int) -> Pieces[tuple[VisitColumns, NDArray[np.void]]]:
    rest = own = models.Visit.objects.filter(owner_id=owner_id).order_by("start")
    pages, placings = [], []
    placing = ("pk", Coalesce("place_id", NO_PLACE, output_field=BigIntegerField()), "role")
    while True:
        read = rest.values_list(EpochMs("start"), EpochMs("end"), "lat", "lon", *DETAILS, *placing)
        rows = list(read[:VISITS_A_PIECE])
        pages.append(VisitColumns.of_rows(rows))
        placings.append(np.array([row[-3:] for row in rows], PLACING))
        if len(rows) < VISITS_A_PIECE:
            return VisitColumns.concatenate(pages), np.concatenate(placings)
        rest = own.filter(start__gt=from_ms(rows[-1][0]), start__gte=from_ms(rows[-1][1]))
        yield


def _store_labels(owner_id: int, replayed: Replay) -> None:
    edited = replayed.edited
    labels = {replayed.keys[label]: label for label in edited.edited}
    was_edited = Q(hidden=True) | ~Q(name=F("found_name"), category=F("found_category"))
    changed = []
    for place in models.Place.objects.filter(was_edited | Q(key__in=labels), owner_id=owner_id).defer("position"):
        label = labels.get(place.key, -1)
        name, category = edited.names.get(label, place.found_name), edited.categories.get(label, place.found_category)
        if (wanted := (name, category, label in edited.hidden)) != (place.name, place.category, place.hidden):
            place.name, place.category, place.hidden = wanted
            changed.append(place)
    models.Place.objects.bulk_update(changed, ["name", "category", "hidden"], batch_size=100)


def _store_reaches(owner_id: int, replayed: Replay) -> None:
    """A reach draws back from a neighbour that came later. A correction from 0.1.0 gets its first one here."""
    for index, field in enumerate(("at_within_m", "to_within_m")):
        subjects = {pk: some[index] for pk, some in replayed.subjects.items() if index < len(some)}
        rows = models.Correction.objects.filter(owner_id=owner_id)
        for pk, stored_m in rows.filter(pk__in=subjects).values_list("pk", field):
            subject = subjects[pk]
            if subject and (reach_m := max(subject.reach_m, ONE_PLACE_WITHIN_M)) < (stored_m or inf):
                rows.filter(pk=pk).update(**{field: reach_m})


def _store_placings(found: Places, place_ids: list[int], stored: NDArray[np.void]) -> Pieces[None]:
    wanted = stored.copy()
    wanted["place_id"], wanted["role"] = np.array([*place_ids, NO_PLACE])[found.place_of], found.roles
    changed = wanted[wanted != stored]
    for end in range(len(changed), 0, -ROWS_A_PIECE):  # The latest days are the ones looked at.
        yield
        page = changed[max(end - ROWS_A_PIECE, 0) : end]
        with connection.cursor() as cursor:
            cursor.execute(
                """
                UPDATE analysis_visit SET place_id = nullif(new.place_id, %s), role = new.role
                FROM unnest(%s::bigint[], %s::bigint[], %s::text[]) AS new (id, place_id, role)
                WHERE analysis_visit.id = new.id
                """,
                [NO_PLACE, *(array_text(page[name].tolist()) for name in ("id", "place_id", "role"))],
            )


def _store_periods(owner_id: int, found: Places) -> None:
    models.Period.objects.filter(owner_id=owner_id).delete()
    models.Period.objects.bulk_create(
        models.Period(
            owner_id=owner_id,
            role=role,
            lat=period.lat_deg,
            lon=period.lon_deg,
            start=None if period.from_ms is None else from_ms(period.from_ms),
            end=None if period.until_ms is None else from_ms(period.until_ms),
            provisional=period.provisional,
            corrected=period.corrected,
        )
        for role, periods in ((Role.HOME, found.homes), (Role.WORK, found.works))
        for period in periods
    )
