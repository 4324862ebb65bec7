"""usage: {program} [COMMAND]

With no command, starts PostgreSQL, Redis, the web server and the workers. Ctrl-C stops them.

  demo                        the same on throwaway data, with simulated people
  analyze FILE... [--json]    one person's files through the analysis; stores nothing
  relate FILE [--json]        who seeks or avoids whom, in a CSV with an id column
  adduser NAME [--admin]      a new account
  import NAME FILE...         files into someone's history
  roads FILE_OR_URL           an OpenStreetMap extract, for streets, names and routes
  backup FILE, restore FILE   the whole instance into a file, and back into an empty data folder
  prepare                     download and compile everything now, rather than at first use
  web, worker live|bulk       one stateless process, on your own PostgreSQL and Redis
  health [live|bulk]          exit with 0 if that process answers; by default, the web server

In a checkout:
  test, bench, drill          the test suite, the benchmarks and the fault drill
  tool PROGRAM...             a development tool, such as ruff or mypy

Any other command goes to Django's manage.py. SOJOURN_DATA names the data folder ({data}),
SOJOURN_PORT the port (8000), and SOJOURN_URL the public address. docs/settings.md has the rest.
"""

from __future__ import annotations

import inspect
import os
import signal
import sys
from collections.abc import Callable
from pathlib import Path

from base import VERSION
from base.folders import data_folder

from . import Refusal, commands, say, serving

INTERRUPTED = 130
MISUSED = 2


def usage() -> int:
    program = "./run" if Path(sys.argv[0]).name == "run" else "sojourn"
    print(__doc__.format(program=program, data=data_folder()), end="")
    return 0


def version() -> int:
    print(f"Sojourn {VERSION}")
    return 0


COMMANDS: dict[str, Callable[..., int]] = {
    "help": usage,
    "--help": usage,
    "-h": usage,
    "version": version,
    "--version": version,
    "demo": serving.demo,
    "analyze": commands.analyze,
    "relate": commands.relate,
    "backup": commands.backup,
    "restore": commands.restore,
    "prepare": commands.prepare,
    "web": commands.web,
    "worker": commands.worker,
    "health": commands.health,
    "test": commands.test,
    "bench": commands.bench,
    "drill": commands.drill,
    "tool": commands.tool,
}


def main() -> int:
    for stop in (signal.SIGINT, signal.SIGTERM):
        signal.signal(stop, signal.default_int_handler)
    if signal.getsignal(signal.SIGHUP) != signal.SIG_IGN:  # As it is under nohup.
        signal.signal(signal.SIGHUP, signal.default_int_handler)
    os.umask(0o022)  # As root, PostgreSQL's user must be able to read the runtime. What is private sets its own mode.
    try:
        return _dispatch(sys.argv[1:])
    except (Refusal, OSError) as error:
        say(str(error))
        return 1
    except KeyboardInterrupt:
        return INTERRUPTED


def _dispatch(words: list[str]) -> int:
    if not words:
        return serving.serve()
    name, *arguments = words
    if name not in COMMANDS:
        return commands.manage(*words)
    try:
        inspect.signature(COMMANDS[name]).bind(*arguments)
    except TypeError as error:
        say(f"{name}: {error}. The command `help` lists what each command takes.")
        return MISUSED
    return COMMANDS[name](*arguments)
