"""Gives a command its database and Redis: the operator's own, a running instance's, or ones started for it."""

from __future__ import annotations

import os
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from . import Refusal, postgres, programs
from .app import MANAGE, App
from .data import DataFolder, keep, short_scratch_folder
from .locks import locked
from .supervision import POLL_S, Groups, Supervisor, supervised

SERVICE_URLS = ("SOJOURN_DATABASE_URL", "SOJOURN_REDIS_URL")
# Any other setting might point a throwaway instance at someone's real files, backups or mail.
HARMLESS_SETTINGS = ("SOJOURN_CACHE", "SOJOURN_HOST", "SOJOURN_PORT", "SOJOURN_URL", "SOJOURN_LOG_LEVEL")


@dataclass(frozen=True)
class Instance:
    app: App
    supervisor: Supervisor


def has_external_services() -> bool:
    given = [bool(os.environ.get(name) or os.environ.get(f"{name}_FILE")) for name in SERVICE_URLS]
    if any(given) != all(given):
        raise Refusal(f"Set both {' and '.join(SERVICE_URLS)} to use your own servers, or neither.")
    return all(given)


@contextmanager
def throwaway_data() -> Iterator[DataFolder]:
    """Turn the launcher's environment away from any real install and towards a folder that is then deleted."""
    for name in [name for name in os.environ if name.startswith("SOJOURN_") and name not in HARMLESS_SETTINGS]:
        del os.environ[name]
    with tempfile.TemporaryDirectory(prefix="sojourn-") as folder:
        os.environ["SOJOURN_DATA"] = folder
        yield DataFolder(Path(folder))


@contextmanager
def sole_use(data: DataFolder) -> Iterator[None]:
    data.open()
    with data.claimed() as ours:
        if not ours:
            raise Refusal(f"Sojourn is already running on {data.path}. Stop it first, or set another SOJOURN_DATA.")
        yield


@contextmanager
def embedded(app: App, data: DataFolder, later: Groups | None = None, durable: bool = True) -> Iterator[Instance]:
    """Run PostgreSQL and Redis on a data folder of which the caller has sole use. `later` is only defined."""
    data.mark_release()
    if not data.cluster.exists():
        postgres.create(data.cluster, app.env)
    for socket in (data.cluster / postgres.SOCKET, data.services / "redis.sock"):
        socket.unlink(missing_ok=True)
    # Uploads and backups in the making are private and large, so they go here, and none outlives a crash.
    shutil.rmtree(data.services / "tmp", ignore_errors=True)
    (data.services / "tmp").mkdir()
    with data.short_path() as folder:
        app = _pointed_at(app, folder)
        groups = {"services": programs.services(folder, durable), **(later or {})}
        with supervised(folder, app.having(TMPDIR=folder / "tmp").env, groups) as supervisor:
            supervisor.start("services", ready=lambda: _services_answer(data))
            yield Instance(app, supervisor)


@contextmanager
def external(app: App, later: Groups) -> Iterator[Instance]:
    upgrade(app)
    with short_scratch_folder() as folder, supervised(folder, app.env, later) as supervisor:
        yield Instance(app, supervisor)


@contextmanager
def upgraded(app: App, data: DataFolder) -> Iterator[None]:
    """Bring the embedded database up to date, and let other commands use it."""
    checked = data.services / "checked"
    # Loading Django only to hear that nothing has changed would be a third of the time that a start takes.
    if not checked.exists() or checked.read_text() != _code_and_schema(app):
        upgrade(app)
        keep(checked, _code_and_schema(app))
    data.open_to_guests.touch()
    try:
        yield
    finally:
        data.open_to_guests.unlink(missing_ok=True)


def upgrade(app: App) -> None:
    if app.call(*MANAGE, "upgrade", stdout=sys.stderr):
        raise Refusal("The database could not be made ready, for the reason above.")


@contextmanager
def connected(app: App, data: DataFolder) -> Iterator[App]:
    """The app with an up-to-date database, for the length of one command."""
    if has_external_services():
        upgrade(app)
        yield app
        return
    data.open()
    while True:
        with data.claimed() as ours:
            if ours:
                with embedded(app, data) as instance:
                    with upgraded(instance.app, data):
                        yield instance.app
                    with locked(data.guest_lock):  # Commands that came in meanwhile get to finish.
                        return
        with locked(data.guest_lock, shared=True):
            if data.open_to_guests.exists() and _services_answer(data):
                with data.short_path() as folder:
                    yield _pointed_at(app, folder)
                return
        time.sleep(POLL_S)


def _pointed_at(app: App, folder: Path) -> App:
    return app.having(
        SOJOURN_DATABASE_URL=postgres.url(folder / "postgres"), SOJOURN_REDIS_URL=f"redis+socket://{folder}/redis.sock"
    )


def _services_answer(data: DataFolder) -> bool:
    return postgres.is_ready(data.cluster) and (data.services / "redis.sock").exists()


def _code_and_schema(app: App) -> str:
    query = "SELECT app, name FROM django_migrations ORDER BY id"
    psql = ["psql", "--no-psqlrc", "--csv", "--command", query, app.env["SOJOURN_DATABASE_URL"]]
    return f"{app.source_fingerprint()}\n{subprocess.run(psql, env=app.env, capture_output=True, text=True).stdout}"
