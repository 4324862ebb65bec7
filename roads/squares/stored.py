"""Each person's squares, in the database."""

from collections.abc import Iterator, Mapping
from functools import partial
from uuid import UUID, uuid4

from django.db import connection, transaction
from django.db.models import QuerySet, Sum

from base.times import EARLIEST_MS, from_ms
from roads.mercator import Tile
from roads.models import Square, SquareTile
from roads.squares.grid import LAST_ZOOM, SQUARE_ZOOM, WORLD, Squares, square_of


def rows_of(owner_id: int) -> QuerySet[Square]:
    return Square.objects.filter(owner_id=owner_id)


def held_rows(owner_id: int) -> QuerySet[Square]:
    """The squares proper that have tiles."""
    return rows_of(owner_id).filter(key__gte=Tile(SQUARE_ZOOM, 0, 0).key, size_bytes__gt=0)


def squares_of(owner_id: int) -> Squares:
    return Squares(_Copies(owner_id), partial(gzipped_tile, owner_id))


class _Copies(Mapping[Tile, UUID]):
    """Reads only what is asked for, so that one trip costs the same however many squares there are."""

    def __init__(self, owner_id: int) -> None:
        self._rows = held_rows(owner_id).values_list("key", "copy")
        self._asked: dict[Tile, UUID | None] = {}
        self._listed: dict[Tile, UUID] | None = None

    def __getitem__(self, square: Tile) -> UUID:
        if self._listed is not None:
            return self._listed[square]
        if square not in self._asked:
            self._asked[square] = dict(self._rows.filter(key=square.key)).get(square.key)
        if copy := self._asked[square]:
            return copy
        raise KeyError(square)

    def __iter__(self) -> Iterator[Tile]:
        if self._listed is None:
            self._listed = {Tile.of_key(key): copy for key, copy in self._rows if copy}
        return iter(self._listed)

    def __len__(self) -> int:
        return sum(1 for _ in self)


def gzipped_tile(owner_id: int, tile: Tile) -> bytes | None:
    square = square_of(tile)
    rows = SquareTile.objects.filter(square__owner=None if square == WORLD else owner_id, square__key=square.key)
    found = rows.filter(key=tile.key).values_list("gzipped", flat=True)[:1]
    return bytes(found[0]) if found else None


def size_bytes(owner_id: int) -> int:
    return rows_of(owner_id).aggregate(total=Sum("size_bytes", default=0))["total"]


def tiles_in(square_id: int) -> dict[Tile, bytes]:
    rows = SquareTile.objects.filter(square_id=square_id).values_list("key", "gzipped")
    return {Tile.of_key(key): bytes(gzipped) for key, gzipped in rows}


@transaction.atomic
def store(square_id: int, tiles: Mapping[Tile, bytes], edition: str, took_s: float) -> None:
    """All of a square or none of it. Nothing, if it has stopped being wanted during its download."""
    copied = {"copy": uuid4(), "edition": edition, "size_bytes": sum(map(len, tiles.values())), "took_s": took_s}
    unchecked_from = from_ms(EARLIEST_MS) if any(tile.zoom == LAST_ZOOM for tile in tiles) else None
    if Square.objects.filter(pk=square_id).update(due_at=None, unchecked_from=unchecked_from, **copied):
        SquareTile.objects.filter(square_id=square_id).delete()
        statement = f"COPY {SquareTile._meta.db_table} (square_id, key, gzipped) FROM STDIN (FORMAT BINARY)"
        with connection.cursor() as cursor, connection.wrap_database_errors, cursor.copy(statement) as copy:
            copy.set_types(["int8", "int8", "bytea"])
            for tile, gzipped in tiles.items():
                copy.write_row((square_id, tile.key, gzipped))


@transaction.atomic(savepoint=False)
def drop(squares: QuerySet[Square]) -> None:
    """The lock comes first, or a download could add tiles between the two deletions."""
    Square.objects.filter(pk__in=list(squares.select_for_update().values_list("pk", flat=True))).delete()
