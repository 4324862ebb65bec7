"""Has supervisord run the services and bring back any that dies."""

from __future__ import annotations

import http.client
import shlex
import socket
import subprocess
import sys
import threading
import time
import xmlrpc.client
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import IO, Any, NoReturn

from base.folders import APP_DIR

from . import Refusal
from .data import keep

TETHER = ("/bin/sh", "launcher/tether.sh")
SOCKET = "supervisor.sock"
POLL_S = 0.02

Groups = Mapping[str, Mapping[str, Sequence[str]]]  # Command lines, by group and by name.

HEAD = """
[supervisord]
nodaemon=true
silent=true
logfile={folder}/supervisord.log
loglevel=critical
logfile_maxbytes=0
pidfile={folder}/supervisord.pid
childlogdir={folder}
umask=077
[unix_http_server]
file={folder}/{socket}
[rpcinterface:supervisor]
supervisor.rpcinterface_factory=supervisor.rpcinterface:make_main_rpcinterface
"""
# With startsecs=0 supervisord never gives up, as it otherwise would on PostgreSQL while the disk is full.
PROGRAM = """
[program:{name}]
command={command}
autostart=false
autorestart={restart}
startsecs=0
stopsignal={signal}
stopwaitsecs={patience_s}
killasgroup=true
redirect_stderr=true
stdout_logfile=/dev/stdout
stdout_logfile_maxbytes=0
"""
GROUP = """
[group:{name}]
programs={programs}
priority={priority}
"""


class _UnixTransport(xmlrpc.client.Transport):
    def __init__(self, path: Path) -> None:
        super().__init__()
        self.path = path

    def make_connection(self, host: object) -> http.client.HTTPConnection:
        connection = http.client.HTTPConnection("supervisor")
        connection.sock = socket.socket(socket.AF_UNIX)
        connection.sock.connect(str(self.path))
        return connection


def remote_control(folder: Path) -> Any:
    """The XML-RPC interface of the supervisord that runs in this folder."""
    return xmlrpc.client.ServerProxy("http://supervisor", _UnixTransport(folder / SOCKET)).supervisor


@dataclass(frozen=True)
class Supervisor:
    process: subprocess.Popen[bytes]
    rpc: Any

    def start(self, group: str, ready: Callable[[], bool] = lambda: True) -> None:
        self.rpc.startProcessGroup(group, False)
        while not ready():
            if failed := [process["name"] for process in self.rpc.getAllProcessInfo() if process["stop"]]:
                raise Refusal(f"Could not start {' and '.join(failed)}, for the reason above.")
            time.sleep(POLL_S)

    def wait(self) -> NoReturn:
        """Sleep until a signal ends the launcher. supervisord itself has no reason to exit."""
        self.process.wait()
        raise Refusal("supervisord was killed, and the services with it.")

    def stop(self) -> None:
        self.process.terminate()
        while self.process.poll() is None:
            self.is_listening()  # Left alone, supervisord sleeps for a second between the steps of its shutdown.
            time.sleep(POLL_S)

    def is_listening(self) -> bool:
        with suppress(OSError, xmlrpc.client.Error, http.client.HTTPException):
            return bool(self.rpc.getPID())
        return False


@contextmanager
def supervised(folder: Path, env: Mapping[str, str], groups: Groups) -> Iterator[Supervisor]:
    """Run supervisord with these groups defined but not started. On leaving, they stop in reverse order.

    What is in the group "chores" runs once; everything else is started again whenever it ends.
    """
    (folder / SOCKET).unlink(missing_ok=True)
    configuration = folder / "supervisord.conf"
    keep(configuration, _configuration(folder, groups))
    with subprocess.Popen(
        [*TETHER, "supervisord", "--configuration", str(configuration)],
        env=env,
        cwd=APP_DIR,
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        start_new_session=True,  # Ctrl-C must reach the launcher alone, which then stops things in order.
    ) as process:
        supervisor = Supervisor(process, remote_control(folder))
        relay = threading.Thread(target=_relay, args=[process.stdout], daemon=True)
        relay.start()
        try:
            while not supervisor.is_listening():
                if process.poll() is not None:
                    raise Refusal("Could not start supervisord, for the reason above.")
                time.sleep(POLL_S)
            yield supervisor
        finally:
            supervisor.stop()
            relay.join()


def _configuration(folder: Path, groups: Groups) -> str:
    sections = [HEAD.format(folder=folder, socket=SOCKET)]
    for priority, (group, programs) in enumerate(groups.items()):
        sections.append(GROUP.format(name=group, programs=",".join(programs), priority=priority))
        for name, command in programs.items():
            # PostgreSQL takes TERM to mean "once every client has left", and may have much to write out.
            signal, patience_s = ("INT", 60) if name == "postgres" else ("TERM", 4)
            restart = group != "chores"
            line = shlex.join([*TETHER, *command]).replace("%", "%%")
            sections.append(
                PROGRAM.format(name=name, command=line, restart=restart, signal=signal, patience_s=patience_s)
            )
    return "".join(sections)


def _relay(output: IO[bytes]) -> None:
    """Copy the services' output to standard error, which supervisord could not open if it is systemd's socket."""
    for line in output:
        with suppress(OSError):  # A log on a full disk must not hold the services up.
            sys.stderr.buffer.write(line)
            sys.stderr.buffer.flush()
