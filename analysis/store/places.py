"""Stores the places that were found, each under the key that it had before."""

from collections.abc import Sequence
from functools import lru_cache
from hashlib import blake2b
from itertools import batched, count, starmap
from typing import Any

import msgspec
import numpy as np
from django.db import connection
from django.db.models import Model
from msgspec import Struct
from msgspec.structs import asdict

from analysis import models
from analysis.core.geo import to_xyz_m
from analysis.core.items import Position
from analysis.core.places.clustering import ROUNDS
from analysis.core.places.edits import LEAST_DRIFT_M
from analysis.core.places.items import Category, Namer, Place, PlaceName, Reported, Role
from analysis.core.places.nearby import nearest_each
from analysis.lookup import key_from
from analysis.models.progress import ALGORITHM_VERSION
from analysis.naming import MapVersions, namer_for
from base.pieces import Pieces
from roads.installed import installed_atlas, installed_bounds
from roads.squares.stored import squares_of

ROWS_A_PIECE = 2000


class PlaceRow(Struct, frozen=True, gc=False):
    """What is found. The rest of a stored place is `label_places`'s to change."""

    key: str
    lat: float
    lon: float
    radius_m: float
    town: str
    country: str
    role: str
    map_name: str
    near: str
    map_address: str
    district: str
    map_version: str
    reported_address: str
    found_name: str
    found_category: str


class PlaceKeyRow(Struct, frozen=True, gc=False):
    key: str
    lat: float
    lon: float
    radius_m: float
    place_id: int | None = None
    is_alias: bool = False


type LatLon = tuple[float, float]  # Equal to a `Position`, but the garbage collector need not follow it.
type Claims = dict[LatLon, list[PlaceKeyRow]]


class StoredPlaces:
    """One person's places as they were, and then as they are to be."""

    def __init__(self, owner_id: int) -> None:
        self.owner_id = owner_id
        self._map_versions: dict[LatLon, str] = {}
        rows = models.Place.objects.filter(owner_id=owner_id).values_list("pk", *PlaceRow.__struct_fields__)
        self.ids = {row[1]: row[0] for row in rows}
        self.rows = {PlaceRow(*row[1:]) for row in rows}

    def namer(self) -> Namer:
        """Asks the map only about a place that has shifted, or near which the map has changed."""
        # The versions come first, so that a map which arrives just now is asked again, and not taken as known.
        versions = MapVersions(installed_bounds(), squares_of(self.owner_id).copies)
        ask_map = namer_for(installed_atlas(self.owner_id))
        known = {(row.lat, row.lon, row.radius_m, row.map_version): row for row in self.rows if row.role == Role.PLAIN}

        @lru_cache(maxsize=100)
        def version_of(*basis: object) -> str:
            return blake2b(" ".join(map(str, (ALGORITHM_VERSION, *basis))).encode(), digest_size=8).hexdigest()

        def name_at(at: Position, radius_m: float, reported: Reported) -> PlaceName:
            version = self._map_versions[*at] = version_of(versions.near(at), reported)
            if row := known.get((*at, radius_m, version)):
                return PlaceName(row.map_name, Category(row.found_category), row.near, row.map_address, row.district)
            return ask_map(at, radius_m, reported)

        return name_at

    def store(self, places: Sequence[Place], *, is_whole: bool) -> Pieces[list[int]]:
        """Returns their ids. Unless the history is whole, a key that finds no place of its own waits for it."""
        stored = models.PlaceKey.objects.filter(owner_id=self.owner_id)
        before = list(starmap(PlaceKeyRow, stored.order_by("pk").values_list(*PlaceKeyRow.__struct_fields__)))
        yield
        claims, unchanged, taken = _claims(before, places), set(before), {row.key for row in before}
        left, place_ids = set(taken), []
        for page in batched(places, ROWS_A_PIECE, strict=False):
            yield
            keys = [[self._keys(at, claims, taken, is_whole) for at in place.found_at] for place in page]
            ids = self._store_page(page, [own[0][0] for own in keys])
            place_keys = [
                PlaceKeyRow(key, *at, place.radius_m, pk, rank > 0)
                for place, pk, own in zip(page, ids, keys, strict=True)
                for at, its_keys in zip(place.found_at, own, strict=True)
                for rank, key in enumerate(its_keys)
            ]
            changed = [asdict(row) for row in place_keys if row not in unchanged]
            _upsert(models.PlaceKey, self.owner_id, changed, PlaceKeyRow.__struct_fields__)
            left -= {row.key for row in place_keys}
            place_ids += ids
        for keys_left in batched(left, ROWS_A_PIECE, strict=False):
            yield
            waiting = stored.filter(key__in=keys_left)
            waiting.delete() if is_whole else waiting.exclude(place=None).update(place=None)
        return place_ids

    def drop_all_but(self, place_ids: list[int]) -> Pieces[None]:
        for page in batched(set(self.ids.values()).difference(place_ids), ROWS_A_PIECE, strict=False):
            models.Place.objects.filter(pk__in=page).delete()
            yield

    def _keys(self, at: Position, claims: Claims, taken: set[str], is_whole: bool) -> list[str]:
        """The key of the visits found at a position, and then its aliases."""
        if rows := claims.pop(at, None):
            return [row.key for row in rows if is_whole or row.is_alias or row is rows[0]]
        # Made from the position, so that a place which goes and comes back unchanged has its old key.
        seeds = (f"{self.owner_id} {at.lat_deg:.4f} {at.lon_deg:.4f} {attempt}" for attempt in count())
        taken.add(key := next(key for key in map(key_from, seeds) if key not in taken))
        return [key]

    def _store_page(self, places: Sequence[Place], keys: list[str]) -> list[int]:
        changed = []
        for place, key in zip(places, keys, strict=True):
            where = (place.lat_deg, place.lon_deg, place.radius_m, place.town, place.country)
            on_map, version = place.on_map, self._map_versions.get((place.lat_deg, place.lon_deg), "")
            mapped = (on_map.text, on_map.near, on_map.address, on_map.district, version)
            names = (*mapped, place.reported_address, place.found_name, place.found_category)
            if (row := PlaceRow(key, *where, place.role, *names)) not in self.rows:
                changed.append(asdict(row) | {"name": place.name, "category": place.category, "hidden": place.hidden})
        self.ids |= _upsert(models.Place, self.owner_id, changed, PlaceRow.__struct_fields__)
        return [self.ids[key] for key in keys]


def _claims(place_keys: list[PlaceKeyRow], places: Sequence[Place]) -> Claims:
    """For each position where visits were found, the keys that lead there now, the best claim first."""
    radii_m: dict[LatLon, float] = {at: place.radius_m for place in places for at in place.found_at}
    claims: Claims = {}
    if not place_keys or not radii_m:
        return claims
    positions = list(radii_m)
    matches = [(row, at, 0.0) for row in place_keys if (at := (row.lat, row.lon)) in radii_m]
    if shifted := [row for row in place_keys if (row.lat, row.lon) not in radii_m]:
        shifted_m = to_xyz_m([row.lat for row in shifted], [row.lon for row in shifted])
        nearest, apart_m = nearest_each(shifted_m, to_xyz_m(*np.transpose(positions)), ROUNDS[-1].radius_m)
        matches += zip(shifted, (positions[index] for index in nearest), apart_m.tolist(), strict=True)
    for row, at, away_m in sorted(matches, key=lambda match: (match[0].is_alias, match[2])):
        if away_m <= max(LEAST_DRIFT_M, row.radius_m, radii_m[at]):
            claims.setdefault(at, []).append(row)
    return claims


def _upsert(model: type[Model], owner_id: int, rows: list[dict[str, Any]], updated: Sequence[str]) -> dict[str, int]:
    """Insert or update by key, and return each key's id. Five times quicker than building the models."""
    if not rows:
        return {}
    table, columns = model._meta.db_table, ", ".join(rows[0])
    with connection.cursor() as cursor:
        cursor.execute(
            f"""
            INSERT INTO {table} (owner_id, {columns})
            SELECT %s, {columns} FROM json_populate_recordset(NULL::{table}, %s::json)
            ON CONFLICT (owner_id, key) DO UPDATE SET {", ".join(f"{name} = EXCLUDED.{name}" for name in updated)}
            RETURNING key, id
            """,
            [owner_id, msgspec.json.encode(rows).decode()],
        )
        return dict(cursor.fetchall())
