"""The app as the launcher sees it: an environment in which to run its commands."""

from __future__ import annotations

import os
import re
import secrets
import signal
import subprocess
import sys
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import IO, NoReturn

from base.folders import APP_DIR, cache_folder

from . import runtime, say
from .cache import build_step, built, fingerprint

MANAGE = ("python", str(APP_DIR / "manage.py"))
FOREIGN_VARIABLES = ("PYTHONHOME", "PYTHONDONTWRITEBYTECODE", "VIRTUAL_ENV", "DJANGO_SETTINGS_MODULE")
IMPORTS_NUMBA = re.compile(rb"\n(from|import) numba")
STOP_WAIT_S = 10


@dataclass(frozen=True)
class App:
    prefix: Path
    packages: Path
    env: dict[str, str]

    @classmethod
    def provision(cls, *extras: str) -> App:
        prefix = runtime.programs()
        packages = runtime.python_packages(prefix, *extras)
        inherited = cls(prefix, packages, dict(os.environ)).without(*FOREIGN_VARIABLES)
        source = os.environ.get("SOJOURN_MAP_SOURCE", "")
        if source and Path(source).expanduser().is_file():  # The services run in another folder.
            inherited = inherited.having(SOJOURN_MAP_SOURCE=Path(source).expanduser().absolute())
        return inherited.having(
            PATH=os.pathsep.join([str(packages / "bin"), str(prefix / "bin"), os.environ.get("PATH", os.defpath)]),
            PYTHONPATH=APP_DIR,
            PYTHONSAFEPATH=1,  # A folder named `config` where the operator stands is not ours.
            PYTHONUTF8=1,
            PROJ_DATA=prefix / "share/proj",
            GDAL_DATA=prefix / "share/gdal",
            SOJOURN_CACHE=cache_folder(),
            # Numba notices a change to a kernel's own file, but not to the files whose functions it calls.
            NUMBA_CACHE_DIR=cache_folder() / f"numba-{fingerprint(_kernel_sources(), APP_DIR)}",
            # Celery's eight lines about running as root; the launcher says it in one.
            PYTHONWARNINGS="ignore:You're running the worker with superuser privileges",
            OPENBLAS_NUM_THREADS=1,
            MALLOC_ARENA_MAX=2,  # Otherwise each thread hoards the memory it has freed.
            AUTOSCALE_KEEPALIVE=4,  # Seconds before Celery ends an idle process.
        )

    def having(self, **variables: object) -> App:
        return App(self.prefix, self.packages, self.env | {name: str(value) for name, value in variables.items()})

    def without(self, *names: str) -> App:
        return App(self.prefix, self.packages, {name: value for name, value in self.env.items() if name not in names})

    def with_libraries(self) -> App:
        return self.having(SOJOURN_NODE_MODULES=runtime.node_modules(self.prefix))

    def with_static_files(self) -> App:
        app = self.with_libraries()

        def collect(folder: Path) -> None:
            say("Compressing the static files (once)...")
            unconnected = app.unconnected().having(SOJOURN_STATIC_ROOT=folder)
            build_step(*MANAGE, "collectstatic", "--no-input", "--verbosity=0", env=unconnected.env)

        sources = [*(APP_DIR / "static").rglob("*.*"), APP_DIR / "config/settings/pages.py"]
        name = f"static-{fingerprint(sources, app.packages, app.env['SOJOURN_NODE_MODULES'])}"
        return app.having(SOJOURN_STATIC_ROOT=built(name, collect))

    def unconnected(self) -> App:
        """For commands that only fill the cache: the settings must load, but nothing is connected to or stored."""
        return self.having(
            SOJOURN_DATABASE_URL="postgresql:///none?host=/nonexistent",
            SOJOURN_REDIS_URL="redis+socket:///nonexistent",
            SOJOURN_SECRET_KEY=secrets.token_hex(32),
        )

    def warm_up(self) -> None:
        """Compile the kernels and build the town tables, once for each version of them."""
        name = f"warm-{fingerprint([], self.packages, self.env['NUMBA_CACHE_DIR'])}"
        built(name, lambda _: build_step(*MANAGE, "warm_up", env=self.unconnected().env))

    def management_commands(self) -> set[str]:
        (libraries,) = self.packages.glob("lib/python*/site-packages")
        homes = [*APP_DIR.glob("*"), *libraries.glob("*"), *libraries.glob("*/*"), *libraries.glob("*/contrib/*")]
        return {file.stem for home in homes for file in home.glob("management/commands/*.py")}

    def source_fingerprint(self) -> str:
        return fingerprint(_sources(), self.packages)

    def call(self, *command: str, cwd: Path | None = None, stdout: IO[str] | None = None) -> int:
        """Run a command to its end. If the launcher is told to stop, the command gets time to tidy up."""
        with subprocess.Popen(command, env=self.env, cwd=cwd, stdout=stdout) as process:
            try:
                return process.wait()
            except KeyboardInterrupt:
                process.send_signal(signal.SIGINT)
                with suppress(subprocess.TimeoutExpired):
                    process.wait(STOP_WAIT_S)
                process.kill()
                raise

    def become(self, *command: str) -> NoReturn:
        sys.stdout.flush()
        os.execvpe(command[0], command, self.env)


def _sources() -> list[Path]:
    packages = [init.parent for init in APP_DIR.glob("*/__init__.py") if init.parent.name != "tests"]
    return [file for package in packages for file in package.rglob("*.py")]


def _kernel_sources() -> list[Path]:
    sources = _sources()
    folders = {file.parent for file in sources if IMPORTS_NUMBA.search(file.read_bytes())}
    folders |= {folder.parent for folder in folders}  # Which hold the constants that kernels are compiled with.
    return [file for file in sources if file.parent in folders]
