"""The embedded PostgreSQL. Run as a module, with the cluster's folder and any settings, it becomes the server."""

from __future__ import annotations

import os
import pwd
import shutil
import subprocess
import sys
from contextlib import suppress
from pathlib import Path
from typing import Any

from base.folders import cache_folder, is_root

from . import Refusal, say
from .locks import locked

NAME = "sojourn"  # Of the role and of the database.
SOCKET = ".s.PGSQL.5432"

SETTINGS = {
    # No TCP. The socket lies in the cluster's folder, which only this install's user can reach.
    "listen_addresses": "",
    "port": "5432",
    "unix_socket_directories": ".",
    # Errors quote statements and rows. The app logs each one's code instead.
    "log_min_messages": "fatal",
    "log_min_error_statement": "panic",
    "log_error_verbosity": "terse",
    # A home server: the system's page cache does the caching, queries are short, and there are no replicas.
    "shared_buffers": "48MB",
    "work_mem": "16MB",
    "maintenance_work_mem": "128MB",
    "random_page_cost": "1.1",
    "jit": "off",
    "io_method": "sync",
    "wal_level": "minimal",
    "max_wal_size": "2GB",
    "max_wal_senders": "0",
    "max_logical_replication_workers": "0",
    "timezone": "UTC",
}
NOT_DURABLE = ("--fsync=off", "--full_page_writes=off", "--synchronous_commit=off")


def url(cluster: Path) -> str:
    return f"postgresql://{NAME}@/{NAME}?host={cluster}&port=5432"


def major_version(cluster: Path) -> str | None:
    return (cluster / "PG_VERSION").read_text().strip() if cluster.exists() else None


def is_ready(cluster: Path) -> bool:
    with suppress(FileNotFoundError):
        return (cluster / SOCKET).exists() and (cluster / "postmaster.pid").read_text().split()[-1:] == ["ready"]
    return False


def create(cluster: Path, env: dict[str, str]) -> None:
    """Make the cluster under another name first, so that an interrupted start leaves no half of one."""
    say("Creating the database...")
    draft = cluster.with_suffix(".new")
    shutil.rmtree(draft, ignore_errors=True)
    draft.mkdir(mode=0o700)
    if is_root():
        os.chown(draft, _nobody().pw_uid, _nobody().pw_gid)
    # The built-in collation never changes with the system's C library, which would corrupt indexes.
    locale = ["--encoding=UTF8", "--locale=C", "--locale-provider=builtin", "--builtin-locale=C.UTF-8"]
    _set_up(draft, env, "initdb", f"--username={NAME}", "--auth=trust", *locale)
    _set_up(draft, env, "postgres", "--single", "postgres", sql=f"CREATE DATABASE {NAME}")
    draft.rename(cluster)


def _set_up(cluster: Path, env: dict[str, str], program: str, *arguments: str, sql: str = "") -> None:
    user: dict[str, Any] = {}
    if is_root():
        user = {"user": _nobody().pw_uid, "group": _nobody().pw_gid, "extra_groups": []}
    command = [shutil.which(program, path=env["PATH"]) or program, *arguments]
    env = env | _data_variable(cluster)
    try:
        subprocess.run(command, input=sql, cwd=cluster, env=env, capture_output=True, text=True, check=True, **user)
    except PermissionError as error:
        raise Refusal(
            f"PostgreSQL refuses to run as root, and the user `nobody` cannot reach {cache_folder()}. "
            "Set SOJOURN_CACHE to a folder that everyone may read, or run as another user."
        ) from error
    except subprocess.CalledProcessError as error:
        raise Refusal(f"Could not create the database:\n{error.stderr}") from error


def _nobody() -> pwd.struct_passwd:
    return pwd.getpwnam("nobody")


def _data_variable(cluster: Path) -> dict[str, str]:
    # The folders above the cluster stay closed to `nobody`, so it finds the cluster as its working directory.
    return {"PGDATA": "/proc/self/cwd" if is_root() else str(cluster.resolve())}


def become_server(cluster: Path, extra_settings: list[str]) -> None:
    # Every process of the server inherits this lock. Once it is ours, the last server is wholly gone, and its
    # pid files can go too: PostgreSQL would believe them if another process had since been given that pid.
    with locked(cluster.with_suffix(".lock")) as lock:
        os.set_inheritable(lock.fileno(), True)
        for stale in ("postmaster.pid", f"{SOCKET}.lock"):
            (cluster / stale).unlink(missing_ok=True)
        env = {**os.environ, **_data_variable(cluster)}
        os.chdir(cluster)
        if is_root():
            os.setgroups([])
            os.setgid(_nobody().pw_gid)
            os.setuid(_nobody().pw_uid)
        settings = [f"--{name}={value}" for name, value in SETTINGS.items()]
        os.execvpe("postgres", ["postgres", *settings, *extra_settings], env)


if __name__ == "__main__":
    become_server(Path(sys.argv[1]), sys.argv[2:])
