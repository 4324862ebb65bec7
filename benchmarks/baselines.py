"""The least that the database and the web server can be asked to do, on the same points."""

import os
import socket
import subprocess
from collections.abc import Iterator
from contextlib import contextmanager

from django.db import connection

from benchmarks.timing import seconds_of, wait_until
from ingest.columns import Points
from ingest.database import binary_cursor, binary_rows
from ingest.rows import point_columns
from launcher import programs
from launcher.address import Address

CHUNK_BYTES = 2**20
CSV_OF_POINTS = """
    COPY (
        SELECT time, ST_Y(position), ST_X(position), accuracy_m, altitude_m, speed_mps, battery_percent,
            source, kind, device_id
        FROM ingest_point WHERE owner_id = %s ORDER BY time
    ) TO STDOUT CSV
"""


@contextmanager
def bare_table() -> Iterator[None]:
    """An empty twin of the points table, with its key. It takes rows at least as fast as the full one."""
    with connection.cursor() as cursor:
        cursor.execute("CREATE TABLE bare_point (LIKE ingest_point INCLUDING ALL)")
        try:
            yield
        finally:
            cursor.execute("DROP TABLE bare_point")


def copy_in_s(points: Points) -> float:
    """One binary COPY, of rows that were encoded beforehand."""
    columns = point_columns(1, points, 1)
    rows = memoryview(binary_rows(columns))

    def copy() -> None:
        with (
            binary_cursor() as cursor,
            cursor.copy(f"COPY bare_point ({', '.join(columns)}) FROM STDIN BINARY") as into,
        ):
            for start in range(0, len(rows), CHUNK_BYTES):
                into.write(rows[start : start + CHUNK_BYTES])

    with bare_table():
        return seconds_of(copy)


def copy_out_s(database_url: str, owner_id: int) -> float:
    """Through psql, since Python would be the slower end."""
    command = ["psql", "--no-psqlrc", "--command", CSV_OF_POINTS % owner_id, database_url]
    return seconds_of(lambda: subprocess.run(command, stdout=subprocess.DEVNULL, check=True))


@contextmanager
def bare_server(database_url: str) -> Iterator[Address]:
    """benchmarks/bare_view.py, on the same web server, with nothing between the two."""
    with socket.create_server(("127.0.0.1", 0)) as probe:
        address = Address(*probe.getsockname())
    command = [word.replace("config.asgi", "benchmarks.bare_view") for word in programs.web(address)]
    command += ["--interface=wsgi", "--blocking-threads=8"]
    with bare_table(), subprocess.Popen(command, env={**os.environ, "BARE_DATABASE_URL": database_url}) as server:
        try:
            wait_until(address.is_healthy)
            yield address
        finally:
            server.terminate()
