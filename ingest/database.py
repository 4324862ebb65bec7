"""What the ORM cannot do quickly: arrays to and from PostgreSQL in its binary form."""

import struct
import threading
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from datetime import UTC, datetime
from typing import Any

import numpy as np
import psycopg
from django.db import DEFAULT_DB_ALIAS, connections
from django.db.backends.base.base import BaseDatabaseWrapper
from numpy.typing import NDArray

from base.times import EARLIEST_MS, LATEST_MS, from_ms, to_ms

POSTGRES_EPOCH_MS = to_ms(datetime(2000, 1, 1, tzinfo=UTC))

COPY_HEADER = b"PGCOPY\n\xff\r\n\0" + bytes(8)
COPY_TRAILER = b"\xff\xff"
ARRAY_HEADER = struct.Struct(">5i")  # Dimensions, whether any item is null, the items' type, length, first index.
TIMESTAMPTZ_OID = psycopg.postgres.types["timestamptz"].oid

_cursors = threading.local()  # By statement. One that repeats its last need not work out the types again.


def bound(time_ms: int) -> datetime:
    """A time to compare with, brought within the years that a datetime can hold."""
    return from_ms(min(max(time_ms, EARLIEST_MS), LATEST_MS))


def to_timestamps(time_ms: NDArray[np.int64]) -> NDArray[np.int64]:
    return (time_ms - POSTGRES_EPOCH_MS) * 1000


def from_timestamps(timestamps: NDArray[np.int64]) -> NDArray[np.int64]:
    return timestamps // 1000 + POSTGRES_EPOCH_MS


def _connected() -> BaseDatabaseWrapper:
    database = connections[DEFAULT_DB_ALIAS]
    database.close_if_health_check_failed()
    database.ensure_connection()
    return database


@contextmanager
def binary_cursor() -> Iterator[psycopg.Cursor[Any]]:
    """A cursor in Django's transaction. Django's own sends everything as text and prepares nothing."""
    database = _connected()
    with database.wrap_database_errors, psycopg.Cursor(database.connection) as cursor:
        yield cursor


def fetch_row(sql: str, parameters: Mapping[str, object] | Sequence[object], *, prepare: bool = False) -> Any:
    """The first row of a result, or None."""
    database, kept = _connected(), vars(_cursors) if prepare else {}
    with database.wrap_database_errors:
        if sql not in kept or kept[sql].connection is not database.connection:
            kept[sql] = psycopg.Cursor(database.connection)
        return kept[sql].execute(sql, parameters, binary=True, prepare=prepare).fetchone()


def fetch_rows(sql: str, parameters: Mapping[str, object]) -> list[Any]:
    """For the small queries of every live step, which take the ORM longer to write than the server to answer."""
    with binary_cursor() as cursor:
        return cursor.execute(sql, parameters, binary=True, prepare=True).fetchall()


def copy_columns(table: str, columns: Mapping[str, NDArray[Any]]) -> None:
    with binary_cursor() as cursor, cursor.copy(f"COPY {table} ({', '.join(columns)}) FROM STDIN BINARY") as copy:
        copy.write(binary_rows(columns))


def binary_rows(columns: Mapping[str, NDArray[Any]]) -> bytes:
    """What a binary COPY reads. Each column must already have its type's width and byte order."""
    layout: list[tuple[str, Any]] = [("fields", ">i2")]
    for name, values in columns.items():
        layout += [(f"{name} size", ">i4"), (name, values.dtype)]
    rows = np.empty(max(map(len, columns.values())), layout)
    rows["fields"] = len(columns)
    for name, values in columns.items():
        rows[f"{name} size"], rows[name] = values.itemsize, values
    return b"".join([COPY_HEADER, rows.tobytes(), COPY_TRAILER])


def unpack_array(packed: bytes | None, dtype: str) -> NDArray[Any]:
    """Read the result of `array_send(array_agg(column))`."""
    if packed is None:
        return np.empty(0, dtype)
    items = np.frombuffer(packed, [("size", ">i4"), ("value", f">{dtype}")], offset=ARRAY_HEADER.size)
    return items["value"].astype(dtype)


class Times:
    """A query parameter of type timestamptz[], made without a Python object for each time."""

    def __init__(self, time_ms: NDArray[np.int64]) -> None:
        items = np.empty(len(time_ms), [("size", ">i4"), ("value", ">i8")])
        items["size"], items["value"] = 8, to_timestamps(time_ms)
        self.packed = ARRAY_HEADER.pack(1, 0, TIMESTAMPTZ_OID, len(items), 1) + items.tobytes()


class TimesDumper(psycopg.adapt.Dumper):
    format = psycopg.pq.Format.BINARY
    oid = psycopg.postgres.types["timestamptz"].array_oid

    def dump(self, times: Times) -> bytes:
        return times.packed
