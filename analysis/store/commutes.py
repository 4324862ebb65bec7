"""Finds commutes among stored visits and trips, and keeps those between home and work. The pages use this too."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from django.contrib.postgres.fields import ArrayField
from django.db.models import BigIntegerField, Func, IntegerField, QuerySet, Value
from django.db.models.functions import Cast
from numpy.typing import NDArray

from analysis import models
from analysis.core.commutes.journeys import Leg, Passage, Stay, joined_tracks, legs_within, passages
from analysis.core.commutes.routes import Commute, Route, find_commutes
from analysis.core.items import TRACK_POINT, Mode
from analysis.expressions import EpochMs
from analysis.models.progress import ALGORITHM_VERSION
from analysis.schedule import note_results
from analysis.store.rows import LineBytes, copy_rows, digest_of_values, line_ewkb, line_of
from base.pieces import Pieces
from base.times import from_ms


def store_commutes(owner_id: int, stays: Sequence[Stay]) -> Pieces[None]:
    """Does nothing if the journeys between home and work are as they were, which is so after most new points."""
    found = [passage for passage in passages(stays) if passage.direction]
    yield
    trips = list(_trips_within(owner_id, found).values_list("pk", "digest", "fitted", "distance_m"))
    ends = [(passage.start_ms, passage.end_ms, passage.direction, passage.places) for passage in found]
    digest = digest_of_values([ALGORITHM_VERSION, ends, trips])
    if models.Progress.objects.filter(owner_id=owner_id, commutes_digest=digest).exists():
        return
    commutes = []
    for ends_of_some in dict.fromkeys((passage.direction, passage.places) for passage in found):
        yield
        some = [passage for passage in found if (passage.direction, passage.places) == ends_of_some]
        commutes += find_commutes(some, load_legs(owner_id, some))
    yield
    route_ids = _store_routes(owner_id, {commute.route for commute in commutes})
    _store_commute_rows(owner_id, [_commute_row(commute, route_ids[commute.route.key]) for commute in commutes])
    models.Route.objects.filter(owner_id=owner_id).exclude(pk__in=route_ids.values()).delete()
    note_results(owner_id, commutes_digest=digest)


def commutes_between(origin: models.Place, destination: models.Place) -> list[Commute]:
    visits = models.Visit.objects.filter(owner_id=origin.owner_id).order_by("start")
    stays = [Stay(*row) for row in visits.values_list(EpochMs("start"), EpochMs("end"), "place_id", "role")]
    found = [passage for passage in passages(stays) if passage.places == (origin.pk, destination.pk)]
    return find_commutes(found, load_legs(origin.owner_id, found))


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
    legs = load_legs(owner_id, commutes)
    each = (legs_within(legs, commute.start_ms, commute.end_ms) for commute in commutes)
    return [joined_tracks([leg.track for leg in its_legs]) for its_legs in each if its_legs]


def load_legs(owner_id: int, spans: Sequence[Passage | Commute]) -> list[Leg]:
    trips = _trips_within(owner_id, spans)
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
        Leg(start_ms, end_ms, Mode(mode), distance_m, zone, fitted, np.frombuffer(track, TRACK_POINT), line_of(path))
        for start_ms, end_ms, mode, distance_m, zone, fitted, track, path in trips.values_list(*columns)
    ]


def _trips_within(owner_id: int, spans: Sequence[Passage | Commute]) -> QuerySet[models.Trip]:
    """In time order. One scan, since a lookup for each span is slow on a table not yet analysed."""
    if not spans:
        return models.Trip.objects.none()
    edges_ms = sorted(edge_ms for span in spans for edge_ms in (span.start_ms, span.end_ms))
    trips = models.Trip.objects.filter(owner_id=owner_id, start__range=(from_ms(edges_ms[0]), from_ms(edges_ms[-1])))
    edges = Cast(Value(f"{{{','.join(map(str, edges_ms))}}}"), ArrayField(BigIntegerField()))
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
