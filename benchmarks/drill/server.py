"""The instance under test, and the harm that can be done to it."""

import errno
import os
import signal
import socket
import subprocess
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import psycopg

from benchmarks.drill import wait_until
from launcher import postgres
from launcher.address import Address
from launcher.data import DataFolder
from launcher.supervision import remote_control

LAUNCHER = (sys.executable, "-m", "launcher")


@dataclass(frozen=True)
class Server:
    data: DataFolder
    address: Address

    @property
    def env(self) -> dict[str, str]:
        where = {"SOJOURN_HOST": self.address.ip, "SOJOURN_PORT": str(self.address.port), "SOJOURN_URL": ""}
        return {**os.environ, **where, "SOJOURN_DATA": str(self.data.path), "SOJOURN_LOG_LEVEL": "INFO"}

    def command(self, *arguments: str) -> str:
        return subprocess.check_output([*LAUNCHER, *arguments], env=self.env, text=True)

    def query(self, sql: str, *parameters: object) -> list[tuple]:
        with psycopg.connect(postgres.url(self.data.cluster)) as connection:
            return connection.execute(sql.encode(), parameters).fetchall()

    def pid_of(self, name: str) -> int:
        processes = remote_control(self.data.services).getAllProcessInfo()
        return next(process["pid"] for process in processes if process["name"] == name)

    @contextmanager
    def stalling(self, table: str) -> Iterator[Callable[[], None]]:
        """Hold up whatever writes to a table, in mid-transaction. Gives a function that waits until something does."""
        waiting = "SELECT 1 FROM pg_locks WHERE relation = %s::regclass AND NOT granted"
        with psycopg.connect(postgres.url(self.data.cluster)) as connection:
            connection.execute(f"LOCK {table} IN SHARE MODE".encode())
            yield lambda: wait_until(lambda: self.query(waiting, table), f"something was about to write to {table}")

    def kill(self, name: str) -> None:
        """kill -9, and return once it has been replaced. Redis keeps nothing on disk, so it comes back empty."""
        victim = self.pid_of(name)
        os.kill(victim, signal.SIGKILL)
        wait_until(lambda: self.pid_of(name) not in (0, victim), f"{name} was started again")
        wait_until(self.address.is_healthy, "the server was healthy again")


@contextmanager
def running(data: Path, log: Path) -> Iterator[Server]:
    with socket.create_server(("127.0.0.1", 0)) as probe:
        server = Server(DataFolder(data), Address(*probe.getsockname()))
    with (
        log.open("w") as errors,
        subprocess.Popen(LAUNCHER, env=server.env, stdout=subprocess.DEVNULL, stderr=errors) as launcher,
    ):
        try:
            wait_until(server.address.is_healthy, "the server had started")
            yield server
        finally:
            launcher.terminate()


@contextmanager
def small_disk(folder: Path) -> Iterator[bool]:
    """Make the folder a file system of its own, which can be filled without harm. Only root can."""
    folder.mkdir()
    is_mounted = subprocess.run(["mount", "-t", "tmpfs", "-o", "size=2g,mode=700", "drill", folder]).returncode == 0
    try:
        yield is_mounted
    finally:
        if is_mounted:
            subprocess.run(["umount", "--lazy", folder], check=True)


@contextmanager
def filled(disk: Path) -> Iterator[None]:
    assert disk.is_mount(), "only the drill's own disk may be filled"
    ballast = disk / "ballast"
    try:
        with ballast.open("wb", buffering=0) as file:
            while True:
                file.write(bytes(2**20))
    except OSError as error:
        if error.errno != errno.ENOSPC:
            raise
    try:
        yield
    finally:
        ballast.unlink()
