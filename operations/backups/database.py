"""The database's part of a backup: PostgreSQL's own dump, and which migrations it has had."""

import os
import shutil
import subprocess
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from typing import IO, Any

from django.core.management import CommandError
from django.db import connection
from django.db.migrations.loader import MigrationLoader
from django.db.migrations.recorder import MigrationRecorder

# PostGIS belongs to the server. Whichever one takes the restore brings its own.
WITHOUT_POSTGIS = [
    *(f"--exclude-extension={name}" for name in ("postgis*", "fuzzystrmatch")),
    *(f"--exclude-schema={name}" for name in ("tiger*", "topology")),
]
# They tell where people have been, and can be downloaded again.
WITHOUT_SQUARES = ["--exclude-table-data=roads_square*"]


class BackupError(CommandError):
    """Why a backup, a restore or an upgrade cannot go on, in words for the operator."""


def applied_migrations() -> list[str]:
    return sorted(f"{app}.{name}" for app, name in MigrationRecorder(connection).applied_migrations())


def unknown_migrations(applied: Iterable[str]) -> list[str]:
    """Those that this release has never heard of, which means that a newer one applied them."""
    on_disk = MigrationLoader(None).disk_migrations
    known = [*on_disk, *(key for migration in on_disk.values() for key in migration.replaces)]
    return sorted(set(applied) - {f"{app}.{name}" for app, name in known})


def dump(into: IO[bytes]) -> None:
    """Write one consistent snapshot, while others go on writing."""
    options = ["--format=custom", "--compress=1", *WITHOUT_POSTGIS, *WITHOUT_SQUARES]
    with _client("pg_dump", *options, stdout=subprocess.PIPE) as process:
        shutil.copyfileobj(process.stdout, into)


def load(source: IO[bytes]) -> None:
    """Load all of a dump, or none of it."""
    connection.prepare_database()
    options = ["--single-transaction", "--no-owner", "--no-privileges", "--no-comments"]
    # If pg_restore hangs up, its exit status says why.
    with _client("pg_restore", *options, stdin=subprocess.PIPE) as process, suppress(BrokenPipeError), process.stdin:
        shutil.copyfileobj(source, process.stdin)
    with connection.cursor() as cursor:
        cursor.execute("ANALYZE")


@contextmanager
def _client(program: str, *options: str, **pipes: Any) -> Iterator[Any]:
    if not shutil.which(program):
        raise BackupError(f"{program}, version 17 or newer, must be on PATH. It comes with PostgreSQL's client.")
    connection.ensure_connection()
    server = connection.connection.info
    env = {**os.environ, "PGPASSWORD": server.password}  # Anyone on the machine can read a command line.
    with tempfile.TemporaryFile("w+") as complaints:
        command = [program, *options, f"--dbname={server.dsn}"]
        with subprocess.Popen(command, env=env, stderr=complaints, **pipes) as process:
            yield process
        if process.returncode:
            complaints.seek(0)
            raise BackupError(f"{program} failed: {complaints.readline().strip()}")  # Later lines can quote rows.
