"""The command line of each long-running process."""

from __future__ import annotations

import os
import socket
from pathlib import Path

from . import Refusal, postgres
from .address import Address

CELERY = ("celery", "--app=config", "--quiet", "--skip-checks")
PREPARE = ["nice", "python", "-m", "launcher", "prepare"]
QUEUES = ("live", "bulk")


def services(folder: Path, durable: bool) -> dict[str, list[str]]:
    settings = () if durable else postgres.NOT_DURABLE
    return {
        "postgres": ["python", "-m", "launcher.postgres", str(folder / "postgres"), *settings],
        "redis": [
            *("redis-server", "--port", "0", "--unixsocket", str(folder / "redis.sock"), "--unixsocketperm", "600"),
            *("--dir", str(folder), "--save", "", "--maxmemory", "128mb", "--maxmemory-policy", "volatile-lru"),
            *("--loglevel", "nothing", "--locale-collate", "C"),
        ],
    }


def web(address: Address) -> list[str]:
    return [
        *("granian", "config.asgi:application", "--interface=asginl", "--no-ws", "--log-level=error"),
        *(f"--host={address.ip}", f"--port={address.port}", f"--workers={_count('SOJOURN_WEB_PROCESSES', 1)}"),
        "--workers-kill-timeout=3",
    ]


def worker(queue: str) -> list[str]:
    command = [*CELERY, "worker", f"--queues={queue}", f"--hostname={_node(queue)}"]
    command += ["--without-mingle", "--without-gossip", "--without-heartbeat"]
    if queue == "live":
        return [*command, "--autoscale=1,0"]  # See config/autoscaling.py.
    # Processes exist only while there is work, so the memory that a large import took is given back.
    return ["nice", *command, f"--autoscale={_count('SOJOURN_BULK_PROCESSES', 2)},0"]


def ping(queue: str) -> list[str]:
    return [*CELERY, "inspect", "ping", "--timeout=5", f"--destination={_node(queue)}"]


def _node(queue: str) -> str:
    if queue not in QUEUES:
        raise Refusal(f"The queues are {' and '.join(QUEUES)}, not {queue!r}.")
    return f"{queue}@{socket.gethostname()}"


def _count(variable: str, default: int) -> int:
    value = os.environ.get(variable) or str(default)
    if not value.isdecimal() or int(value) < 1:
        raise Refusal(f"{variable} must be a whole number, at least 1, not {value!r}.")
    return int(value)
