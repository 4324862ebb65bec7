"""Provisions what the app runs on: programs from conda-forge, Python packages, and browser libraries from npm."""

import os
import shutil
import sys
import venv
from importlib.util import find_spec
from pathlib import Path
from subprocess import CalledProcessError

from base.folders import APP_DIR, cache_folder

from . import Refusal, say
from .cache import build_step, built, fingerprint

RATTLER = "py-rattler==0.30.0"
RUNTIME_LOCK = APP_DIR / "launcher/runtime.txt"


def pinned_programs() -> dict[str, str]:
    lines = [line for line in RUNTIME_LOCK.read_text().splitlines() if not line.startswith("#")]
    return dict(line.removeprefix("conda-forge::").split("==") for line in lines)


def programs() -> Path:
    """The prefix that holds Python, PostgreSQL with PostGIS, Redis, GDAL, npm and uv."""

    def install(prefix: Path) -> None:
        say(f"Installing Python, PostgreSQL and Redis into {cache_folder()} (once)...")
        specs = [f"{name}=={version}" for name, version in pinned_programs().items()]
        script = APP_DIR / "launcher/install_runtime.py"
        env = {**os.environ, "PYTHONPATH": str(_rattler())}
        build_step(sys.executable, script, prefix, cache_folder() / "downloads", *specs, env=env)

    # A prefix has its own path written into its files, so a cache that was moved needs a new one.
    return built(f"programs-{fingerprint([RUNTIME_LOCK], cache_folder().resolve())}", install)


def _rattler() -> Path:
    def install(folder: Path) -> None:
        python = sys.executable if find_spec("pip") else _python_with_pip(folder / "pip")
        quietly = {"PIP_QUIET": "1", "PIP_DISABLE_PIP_VERSION_CHECK": "1", "PIP_ROOT_USER_ACTION": "ignore"}
        options = ["--no-user", "--only-binary=:all:", "--target", folder]
        build_step(python, "-m", "pip", "install", *options, RATTLER, env={**os.environ, **quietly})

    return built(f"rattler-{fingerprint([], RATTLER, sys.version)}", install)


def _python_with_pip(folder: Path) -> Path:
    try:
        venv.create(folder, with_pip=True, symlinks=True)
    except (CalledProcessError, SystemExit) as error:  # Debian's venv exits when it finds no pip to copy.
        raise Refusal("This Python came without pip. On Debian or Ubuntu: apt install python3-pip") from error
    return folder / "bin/python"


def python_packages(prefix: Path, *extras: str) -> Path:
    """A virtual environment with requirements.txt, and with requirements-EXTRA.txt for each extra."""
    locks = [APP_DIR / "requirements.txt", *(APP_DIR / f"requirements-{extra}.txt" for extra in extras)]

    def install(folder: Path) -> None:
        say("Installing Python packages (once)...")
        uv = [prefix / "bin/uv", "--quiet", "--cache-dir", cache_folder() / "downloads/uv"]
        build_step(*uv, "venv", "--no-project", "--python", prefix / "bin/python", folder)
        build_step(*uv, "pip", "sync", "--python", folder / "bin/python", *locks)

    return built(f"python-{fingerprint(locks, prefix)}", install)


def node_modules(prefix: Path) -> Path:
    locks = [APP_DIR / "package.json", APP_DIR / "package-lock.json"]
    # The tests' one small library comes too, so that they run on the very files that are served.
    options = ["--ignore-scripts", "--include=dev", "--no-audit", "--no-fund", "--no-update-notifier", "--quiet"]

    def install(folder: Path) -> None:
        say("Installing the map's libraries (once)...")
        for lock in locks:
            shutil.copy(lock, folder)
        env = {**os.environ, "PATH": f"{prefix / 'bin'}{os.pathsep}{os.environ.get('PATH', os.defpath)}"}
        build_step(prefix / "bin/npm", "ci", *options, "--cache", cache_folder() / "downloads/npm", env=env, cwd=folder)

    return built(f"npm-{fingerprint(locks, options)}", install) / "node_modules"
