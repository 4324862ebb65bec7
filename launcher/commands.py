"""The commands that end by themselves, and the single processes of an install that spans machines."""

from __future__ import annotations

import os
from typing import NoReturn

from base.folders import APP_DIR, data_folder

from . import Refusal, instance, programs
from .address import Address
from .app import MANAGE, App
from .data import DataFolder


def manage(name: str, *arguments: str) -> int:
    app = App.provision().with_libraries()
    if name not in app.management_commands():  # A slip of the finger should not create a database.
        raise Refusal(f"There is no command {name!r}. The command `help` lists them.")
    with instance.connected(app, DataFolder(data_folder())) as connected:
        return connected.call(*MANAGE, name, *arguments)


def analyze(*arguments: str) -> int:
    App.provision().become("python", "-m", "analysis.cli", *arguments)


def relate(*arguments: str) -> int:
    App.provision().become("python", "-m", "together.cli", *arguments)


def backup(*arguments: str) -> int:
    data = DataFolder(data_folder())
    if not instance.has_external_services() and not data.cluster.exists():
        raise Refusal(f"There is nothing to back up in {data.path}. Is SOJOURN_DATA set as it is for the server?")
    return manage("backup", *arguments)


def restore(*arguments: str) -> int:
    """Unlike every other command, this one needs the database left empty."""
    app, data = App.provision().with_libraries(), DataFolder(data_folder())
    if instance.has_external_services():
        return app.call(*MANAGE, "restore", *arguments)
    with instance.sole_use(data), instance.embedded(app, data) as running:
        return running.app.call(*MANAGE, "restore", *arguments)


def prepare() -> int:
    App.provision().with_static_files().warm_up()
    return 0


def web() -> int:
    address = Address.from_environment()
    address.require_free()
    _stateless(programs.web(address), App.provision().with_static_files())


def worker(queue: str) -> int:
    _stateless(programs.worker(queue), App.provision().with_libraries())


def _stateless(command: list[str], app: App) -> NoReturn:
    if not instance.has_external_services():
        raise Refusal(f"A process on its own needs {' and '.join(instance.SERVICE_URLS)}. See docs/operating.md.")
    instance.upgrade(app)
    app = app.having(SOJOURN_DATA=data_folder())
    os.chdir(APP_DIR)  # Celery and the web server would import from wherever the operator stands.
    app.become(*command)


def health(queue: str = "") -> int:
    if queue:
        return App.provision().with_libraries().call(*programs.ping(queue), cwd=APP_DIR)
    return 0 if Address.from_environment().is_healthy() else 1


def test(*arguments: str) -> int:
    _require_checkout()
    with instance.throwaway_data() as data, instance.sole_use(data):
        # The tests expect the default of every setting.
        app = App.provision("dev").with_libraries().without("SOJOURN_HOST", "SOJOURN_PORT", "SOJOURN_URL")
        with instance.embedded(app, data, durable=False) as running:
            return running.app.call("pytest", "--numprocesses=auto", "--dist=loadfile", *arguments, cwd=APP_DIR)


def bench(*arguments: str) -> int:
    _require_checkout()
    with instance.throwaway_data():  # The benchmarks, like the drill, start the instance that they measure.
        return App.provision("bench").with_libraries().call("python", "-m", "benchmarks", *arguments)


def drill() -> int:
    _require_checkout()
    with instance.throwaway_data():
        return App.provision().call("python", "-m", "benchmarks.drill")


def tool(program: str, *arguments: str) -> int:
    _require_checkout()
    return App.provision("dev").with_libraries().unconnected().call(program, *arguments)


def _require_checkout() -> None:
    if not (APP_DIR / "tests").is_dir():
        raise Refusal("This command needs a checkout of the repository, in which it is run as ./run.")
