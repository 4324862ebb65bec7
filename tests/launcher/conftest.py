import os
import socket
import subprocess
import sys
from dataclasses import dataclass, field, replace
from pathlib import Path

import pytest

from base.folders import APP_DIR


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as server:
        return server.getsockname()[1]


@dataclass(frozen=True)
class Install:
    """An operator's shell, standing in `folder`, with nothing set but the data folder and the port."""

    folder: Path
    data: Path
    port: int = field(default_factory=free_port)
    program: tuple = (sys.executable, APP_DIR / "run")

    @property
    def env(self):
        ours = ("SOJOURN_", "PYTHON", "DJANGO_", "NUMBA_")
        env = {
            name: value for name, value in os.environ.items() if not name.startswith(ours) or name == "SOJOURN_CACHE"
        }
        return {**env, "SOJOURN_DATA": str(self.data), "SOJOURN_PORT": str(self.port)}

    def but(self, **changes):
        return replace(self, **changes)

    def attempt(self, *arguments, **variables):
        command, env = [*self.program, *arguments], self.env | variables
        return subprocess.run(command, env=env, cwd=self.folder, capture_output=True, text=True, timeout=600)

    def run(self, *arguments, **variables):
        result = self.attempt(*arguments, **variables)
        assert result.returncode == 0, result.stderr
        return result.stdout

    def refusal(self, *arguments, **variables):
        result = self.attempt(*arguments, **variables)
        assert result.returncode != 0
        assert result.stdout == ""
        assert "Traceback" not in result.stderr
        return result.stderr


@pytest.fixture
def install(tmp_path):
    return Install(tmp_path, tmp_path / "data")


@pytest.fixture
def serve():
    servers = []

    def started(install):
        server = subprocess.Popen(
            install.program, env=install.env, cwd=install.folder, stdout=subprocess.PIPE, text=True
        )
        servers.append(server)
        assert server.stdout.readline() == f"Sojourn is running at http://127.0.0.1:{install.port}\n"
        return server

    yield started
    for server in servers:
        with server:
            server.kill()
