"""`./run` and `./run demo`: everything, until told to stop."""

from __future__ import annotations

import subprocess
import threading
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress

from base.folders import data_folder, is_root

from . import Refusal, instance, programs, say
from .address import Address
from .app import MANAGE, App
from .data import DataFolder


def serve() -> int:
    with suppress(KeyboardInterrupt), _everything(DataFolder(data_folder())) as (running, address):
        app = running.app
        # The link is fetched while the web server loads, and printed once it would work.
        with subprocess.Popen([*MANAGE, "setup_link"], env=app.env, stdout=subprocess.PIPE, text=True) as asking:
            running.supervisor.start("app", ready=address.is_healthy)
            print(f"Sojourn is running at {address.url}", flush=True)
            if link := asking.communicate()[0].strip():
                print(f"Create the first admin with this link, which works once: {link}", flush=True)
        if is_root():
            say("As root, only PostgreSQL drops its privileges. For a lasting install, use a user of its own.")
        running.supervisor.start("chores")
        running.supervisor.wait()
    return 0


def demo(*arguments: str) -> int:
    with suppress(KeyboardInterrupt), instance.throwaway_data() as data, ExitStack() as stack:
        # On a first run, compiling the analysis takes as long as starting the services, so it gets the other core.
        compiling = threading.Thread(target=App.provision().with_libraries().warm_up, daemon=True)
        compiling.start()
        running, address = stack.enter_context(_everything(data, durable=False))
        running.supervisor.start("app", ready=address.is_healthy)
        compiling.join()
        if running.app.call(*MANAGE, "demo", *arguments):
            raise Refusal("The demo could not be set up, for the reason above.")
        say(f"The demo is running at {address.url}. Ctrl-C stops it and deletes its data.")
        running.supervisor.wait()
    return 0


@contextmanager
def _everything(data: DataFolder, durable: bool = True) -> Iterator[tuple[instance.Instance, Address]]:
    """An up-to-date database and Redis, with the web server and the workers ready to be started."""
    address = Address.from_environment()
    later = {
        "app": {"web": programs.web(address), **{queue: programs.worker(queue) for queue in programs.QUEUES}},
        "chores": {"prepare": programs.PREPARE},
    }
    is_external = instance.has_external_services()
    with ExitStack() as stack:
        if not is_external:
            stack.enter_context(instance.sole_use(data))
        address.require_free()
        app = App.provision().with_static_files()
        if is_external:
            running = stack.enter_context(instance.external(app, later))
        else:
            running = stack.enter_context(instance.embedded(app, data, later, durable))
            stack.enter_context(instance.upgraded(running.app, data))
        yield running, address
