"""Finds commutes among stored visits and trips, and keeps those between home and work. The pages use this too."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from django.contrib.postgres.fields import ArrayField
from django.db.models import BigIntegerField, Func, IntegerField, QuerySet, Value
from django.db.models.functions import Cast
from numpy.typing import NDArray

from analysis import models
from analysis.core.commutes.candidates import (
    FittedTrip,
    PlacedVisit,
    VisitPair,
    joined_tracks,
    trips_within,
    visit_pairs,
)
from analysis.core.commutes.routes import Commute, Route, find_commutes
from analysis.core.items import TRACK_POINT, Mode
from analysis.models.columns import EpochMs
from analysis.models.progress import ALGORITHM_VERSION
from analysis.schedule import note_results
from analysis.store.rows import LineBytes, array_text, copy_rows, digest_of_values, line_ewkb, line_of
from base.pieces import Pieces
from base.times import from_ms


def store_commutes(owner_id: int, found: Sequence[VisitPair]) -> Pieces[None]:
    """Does nothing if the trips between home and work are as they were, which is so after most new points."""
    yield
    trips = list(_rows_within(owner_id, found).values_list("pk", "digest", "fitted", "distance_m"))
    ends = [(pair.start_ms, pair.end_ms, pair.direction, pair.places) for pair in found]
    digest = digest_of_values([ALGORITHM_VERSION, ends, trips])
    if models.Progress.objects.filter(owner_id=owner_id, commutes_digest=digest).exists():
        return
    commutes = []
    for ends_of_some in dict.fromkeys((pair.direction, pair.places) for pair in found):
        yield
        some = [pair for pair in found if (pair.direction, pair.places) == ends_of_some]
        commutes += find_commutes(some, load_trips(owner_id, some))
    yield
    route_ids = _store_routes(owner_id, {commute.route for commute in commutes})
    _store_commute_rows(owner_id, [_commute_row(commute, route_ids[commute.route.key]) for commute in commutes])
    models.Route.objects.filter(owner_id=owner_id).exclude(pk__in=route_ids.values()).delete()
    note_results(owner_id, commutes_digest=digest)


def commutes_between(origin: models.Place, destination: models.Place) -> list[Commute]:
    rows = models.Visit.objects.filter(owner_id=origin.owner_id).order_by("start")
    visits = map(PlacedVisit._make, rows.values_list(EpochMs("start"), EpochMs("end"), "place_id", "role"))
    found = [pair for pair in visit_pairs(visits) if pair.places == (origin.pk, destination.pk)]
    return find_commutes(found, load_trips(origin.owner_id, found))


def load_commutes(rows: QuerySet[models.Commute], *, with_paths: bool = False) -> list[Commute]:
    """In time order. Without `with_paths`, each has its route's path."""
    columns: list[Any] = [
        "zone",
        "mode",
        "distance_m",
        "fitted",
        "timed",
        "route_id",
        *[LineBytes("own_path")] * with_paths,
    ]
    values = list(rows.order_by("start").values_list(EpochMs("start"), EpochMs("end"), *columns))
    routes = {
        pk: Route(key, direction, distance_m, fitted, line_of(path))
        for pk, key, direction, distance_m, fitted, path in models.Route.objects.filter(
            pk__in={row[7] for row in values}
        ).values_list("pk", "key", "direction", "distance_m", "fitted", LineBytes("path"))
    }
    return [
        Commute(
            start, end, zone, Mode(mode), distance_m, fitted, timed, routes[route], *map(line_of, filter(None, own))
        )
        for start, end, zone, mode, distance_m, fitted, timed, route, *own in values
        if route in routes  # A worker may have replaced it between the two queries.
    ]


def tracks_of(owner_id: int, commutes: Sequence[Commute]) -> list[NDArray[np.void]]:
    trips = load_trips(owner_id, commutes)
    each = (trips_within(trips, commute.start_ms, commute.end_ms) for commute in commutes)
    return [joined_tracks([trip.track for trip in its_trips]) for its_trips in each if its_trips]


def load_trips(owner_id: int, spans: Sequence[VisitPair | Commute]) -> list[FittedTrip]:
    trips = _rows_within(owner_id, spans)
    columns = (
        EpochMs("start"),
        EpochMs("end"),
        "mode",
        "distance_m",
        "start_zone",
        "fitted",
        "track",
        LineBytes("path"),
    )
    return [
        FittedTrip(
            start_ms, end_ms, Mode(mode), distance_m, zone, fitted, np.frombuffer(track, TRACK_POINT), line_of(path)
        )
        for start_ms, end_ms, mode, distance_m, zone, fitted, track, path in trips.values_list(*columns)
    ]


def _rows_within(owner_id: int, spans: Sequence[VisitPair | Commute]) -> QuerySet[models.Trip]:
    """In time order. One scan, since a lookup for each span is slow on a table not yet analysed."""
    if not spans:
        return models.Trip.objects.none()
    edges_ms = sorted(edge_ms for span in spans for edge_ms in (span.start_ms, span.end_ms))
    trips = models.Trip.objects.filter(owner_id=owner_id, start__range=(from_ms(edges_ms[0]), from_ms(edges_ms[-1])))
    edges = Cast(Value(array_text(edges_ms)), ArrayField(BigIntegerField()))
    edges_passed = Func(EpochMs("start"), edges, function="width_bucket", output_field=IntegerField())
    return trips.alias(is_within=edges_passed % 2).filter(is_within=1).order_by("start")


def _store_routes(owner_id: int, routes: set[Route]) -> dict[str, int]:
    details = ["direction", "distance_m", "fitted"]
    rows = models.Route.objects.bulk_create(
        [
            models.Route(
                owner_id=owner_id,
                key=route.key,
                path=line_ewkb(route.path),
                **{name: getattr(route, name) for name in details},
            )
            for route in routes
        ],
        update_conflicts=True,
        unique_fields=["owner", "key"],
        update_fields=[*details, "path"],
    )
    return {row.key: row.pk for row in rows}


def _commute_row(commute: Commute, route_id: int) -> dict[str, Any]:
    start = from_ms(commute.start_ms, commute.zone)
    row = {name: getattr(commute, name) for name in ("zone", "distance_m", "fitted", "timed")} | {
        "start": start,
        "end": from_ms(commute.end_ms),
        "start_date": start.date(),
        "mode": commute.mode.value,
        "own_path": None if commute.own_path is None else line_ewkb(commute.own_path),
    }
    return row | {"digest": digest_of_values([commute.route.key, *row.values()]), "route_id": route_id}


def _store_commute_rows(owner_id: int, rows: list[dict[str, Any]]) -> None:
    stored = models.Commute.objects.filter(owner_id=owner_id)
    digests = set(stored.values_list("digest", flat=True))
    stored.filter(digest__in=digests - {row["digest"] for row in rows}).delete()
    copy_rows(models.Commute, (row | {"owner_id": owner_id} for row in rows if row["digest"] not in digests))
