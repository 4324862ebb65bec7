import os
import signal
import sys
from pathlib import Path

import pytest

from launcher import Refusal
from launcher.data import short_scratch_folder
from launcher.locks import locked
from launcher.supervision import supervised

# Like a web server: a parent, and a child that would outlive it. The child holds a lock for as long as it lives.
PARENT_AND_CHILD = """
import fcntl, os, signal, sys
if not os.fork():
    lock = open(f"{sys.argv[1]}/{os.getppid()}.lock", "w")
    fcntl.flock(lock, fcntl.LOCK_EX)
    open(f"{sys.argv[1]}/started", "w").write(str(os.getppid()))
signal.pause()
"""


@pytest.fixture
def folder():
    with short_scratch_folder() as scratch:
        yield scratch


@pytest.fixture
def family(folder):
    os.mkfifo(folder / "started")
    program = folder / "family.py"
    program.write_text(PARENT_AND_CHILD)
    with supervised(folder, os.environ, {"app": {"family": [sys.executable, str(program), str(folder)]}}) as supervisor:
        supervisor.start("app")
        yield supervisor


def test_a_killed_service_takes_its_children_along_and_comes_back(family, folder):
    first = int((folder / "started").read_text())

    os.kill(first, signal.SIGKILL)

    with locked(folder / f"{first}.lock"):
        assert int((folder / "started").read_text()) == family.rpc.getProcessInfo("app:family")["pid"] != first


def test_a_killed_supervisor_takes_the_services_along(family, folder):
    first = int((folder / "started").read_text())

    os.kill(family.rpc.getPID(), signal.SIGKILL)

    with locked(folder / f"{first}.lock"), pytest.raises(Refusal, match="supervisord was killed"):
        family.wait()


def test_a_service_that_cannot_start_is_reported_with_its_own_words(folder, capfd):
    groups = {"app": {"web": ["ls", "no-such-file"]}}

    with supervised(folder, os.environ, groups) as supervisor, pytest.raises(Refusal, match="Could not start web"):
        supervisor.start("app", ready=lambda: False)

    assert "no-such-file" in capfd.readouterr().err


def test_the_files_that_supervisord_may_delete_are_in_its_own_folder(folder):
    with supervised(folder, os.environ, {}):
        settings = dict(line.split("=", 1) for line in (folder / "supervisord.conf").read_text().split() if "=" in line)

    assert {Path(settings[name]).parent for name in ("pidfile", "logfile", "file")} == {folder}
