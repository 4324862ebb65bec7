"""The steps over someone's whole history. They read visits and trips, never points."""

from django.db import connection

from analysis import models
from analysis.core.commutes.journeys import stays_of
from analysis.core.corrections import TIMELINE_EDITS
from analysis.core.items import Visit
from analysis.core.places.find import find_places
from analysis.core.places.items import Places, Role
from analysis.geodata.airports import airport_name
from analysis.lookup import place_key
from analysis.naming import namer_for
from analysis.schedule import note_results
from analysis.store.commutes import store_commutes
from analysis.store.rows import load_corrections, load_visits
from base.times import from_ms
from ingest.reading import read_reported_places
from roads.installed import installed_atlas

PLACE_DETAILS = ("radius_m", "name", "town", "country", "role", "category", "hidden")


def store_history(owner_id: int) -> None:
    visits, placings = load_visits(models.Visit.objects.filter(owner_id=owner_id), "pk", "place_id", "role")
    found = find_places(
        visits,
        corrections=load_corrections(
            models.Correction.objects.filter(owner_id=owner_id).exclude(edit__in=TIMELINE_EDITS)
        ),
        reported_places=read_reported_places(owner_id),
        namer=namer_for(installed_atlas()),
        airport_name=airport_name,
    )
    place_ids = _store_places(owner_id, visits, found)
    _store_placings(found, place_ids, placings)
    models.Place.objects.filter(owner_id=owner_id).exclude(pk__in=place_ids).delete()
    _store_periods(owner_id, found)
    store_commutes(owner_id, stays_of(visits, found))
    note_results(owner_id, home_finding=found.home_finding, work_finding=found.work_finding)


def _store_places(owner_id: int, visits: list[Visit], found: Places) -> list[int]:
    columns = ("lat", "lon", *PLACE_DETAILS)
    stored = {
        key: (pk, tuple(values))
        for key, pk, *values in models.Place.objects.filter(owner_id=owner_id).values_list("key", "pk", *columns)
    }
    ids: dict[str, int] = {}
    keys, changed = [], []
    for place in found.places:
        first = visits[place.visits[0]]
        keys.append(key := place_key(owner_id, first.start_ms, first.end_ms))
        values = (place.lat_deg, place.lon_deg, *(getattr(place, name) for name in PLACE_DETAILS))
        if key in stored and stored[key][1] == values:
            ids[key] = stored[key][0]
        else:
            changed.append(models.Place(owner_id=owner_id, key=key, **dict(zip(columns, values, strict=True))))
    models.Place.objects.bulk_create(
        changed, update_conflicts=True, unique_fields=["owner", "key"], update_fields=columns, batch_size=1000
    )
    ids |= {row.key: row.pk for row in changed}
    return [ids[key] for key in keys]


def _store_placings(found: Places, place_ids: list[int], stored: list[tuple]) -> None:
    place_of = {visit: pk for place, pk in zip(found.places, place_ids, strict=True) for visit in place.visits}
    wanted = [(row[0], place_of.get(index), found.roles[index].value) for index, row in enumerate(stored)]
    changed = [new for new, old in zip(wanted, stored, strict=True) if new != old]
    if not changed:
        return
    with connection.cursor() as cursor:
        cursor.execute(
            """
            UPDATE analysis_visit SET place_id = new.place_id, role = new.role
            FROM unnest(%s::bigint[], %s::bigint[], %s::text[]) AS new (id, place_id, role)
            WHERE analysis_visit.id = new.id
            """,
            [list(column) for column in zip(*changed, strict=True)],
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
