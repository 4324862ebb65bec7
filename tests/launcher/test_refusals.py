import socket
import subprocess

import pytest

from launcher.app import MANAGE


def contents(folder):
    return {path: (path.stat().st_mtime_ns, path.is_file() and path.read_bytes()) for path in folder.rglob("*")}


def test_a_taken_port_gets_a_plain_message(install):
    with socket.create_server(("127.0.0.1", install.port)):
        assert install.refusal() == f"Port {install.port} is already in use. Choose another with SOJOURN_PORT.\n"


@pytest.mark.parametrize(
    ("file", "text", "message"),
    [
        ("release", "10.0.0\n", "last used by Sojourn 10.0.0"),
        ("services/postgres/PG_VERSION", "17\n", "holds a PostgreSQL 17 database"),
    ],
)
@pytest.mark.parametrize("command", [(), ("adduser", "ada"), ("restore", "backup.zip")])
def test_data_that_this_release_cannot_read_is_left_untouched(install, command, file, text, message):
    (install.data / file).parent.mkdir(parents=True)
    (install.data / file).write_text(text)
    before = contents(install.data)

    refusal = install.refusal(*command)

    assert message in refusal
    assert "into an empty data folder" in refusal
    assert contents(install.data) == before


@pytest.mark.parametrize(
    ("command", "variables", "message"),
    [
        ((), {"SOJOURN_PORT": "eighty"}, "SOJOURN_PORT must be a number"),
        ((), {"SOJOURN_WEB_PROCESSES": "0"}, "SOJOURN_WEB_PROCESSES must be a whole number"),
        ((), {"SOJOURN_REDIS_URL": "redis+socket:///nonexistent"}, "Set both"),
        (("backup", "backup.zip"), {}, "There is nothing to back up"),
        (("anlyze", "a.gpx"), {}, "There is no command 'anlyze'"),
        (("worker",), {}, "missing a required argument: 'queue'"),
        (("worker", "fast"), {}, "The queues are live and bulk"),
        (("worker", "live"), {}, "needs SOJOURN_DATABASE_URL and SOJOURN_REDIS_URL"),
    ],
)
def test_a_mistake_is_named_and_stores_nothing(install, command, variables, message):
    assert message in install.refusal(*command, **variables)
    assert not install.data.exists()


def test_ctrl_c_twice_ends_a_command_quietly_after_it_has_tidied_up():
    stop = "signal.raise_signal(signal.SIGINT)"
    code = f"import signal\ntry: {stop}\nfinally: {stop}; print('tidied')"

    result = subprocess.run([*MANAGE, "shell", "-v0", "-c", code], capture_output=True, text=True, check=False)

    assert (bool(result.returncode), result.stdout, result.stderr) == (True, "tidied\n", "")
