"""What the sections share. Each thing is made when a section first asks for it."""

import os
import sys
import traceback
from collections.abc import Callable
from contextlib import AbstractContextManager, ExitStack, nullcontext
from functools import cached_property
from importlib import import_module
from itertools import count
from pathlib import Path
from time import perf_counter
from unittest.mock import patch

from base.folders import APP_DIR
from benchmarks.accounts import Account
from benchmarks.drill.server import Server, running
from benchmarks.histories import SHAPES, simulate
from benchmarks.loading import Loaded, load
from benchmarks.scale import Scale
from ingest.columns import Points
from launcher import postgres
from launcher.address import Address
from simulation import MIXED, Town, write_records
from simulation.files import overland_body
from simulation.map_host import MapHost, map_host

SHARED = APP_DIR.parent / "shared"
OTHERS_POINTS = 5_000
LINE_BITS_PER_S, LINE_LATENCY_S = 50e6, 0.03


class Bench(ExitStack):
    def __init__(self, scale: Scale, seed: int, folder: Path) -> None:
        super().__init__()
        self.scale, self.seed, self.folder = scale, seed, folder
        self.town, self.started_s = Town(seed), perf_counter()
        self._numbers = count(1)
        self._points: dict[str, Points] = {}
        self._loaded: dict[tuple[str, int], Loaded] = {}

    def report(self, section: str) -> bool:
        """Print a section's tables. One that fails says why, and does not cost the rest of a long run."""
        say(f"At {perf_counter() - self.started_s:.0f} s: {section}")
        try:
            for table in import_module(f"benchmarks.sections.{section}").measure(self):
                print(table, flush=True)
        except Exception:
            traceback.print_exc()
            return False
        return True

    @cached_property
    def server(self) -> Server:
        """A real `./run`, with its own PostgreSQL, Redis, web server and workers."""
        self.enter_context(patch.dict(os.environ, SOJOURN_MAP_SOURCE=self.map_host.url))
        server = self.enter_context(running(self.folder / "data", self.folder / "log"))
        server.command("prepare")
        return server

    @cached_property
    def map_host(self) -> MapHost:
        """The section that needs its archive writes it."""
        archive = self.folder / "planet.pmtiles"
        return self.enter_context(map_host(archive, bits_per_s=LINE_BITS_PER_S, latency_s=LINE_LATENCY_S))

    @cached_property
    def address(self) -> Address:
        """That of the server, once the other accounts are on it."""
        address = self.server.address
        others = [Account(address, f"other-{number}") for number in range(self.scale.other_accounts)]
        say(f"Adding {len(others)} other accounts")
        for account in others:
            account.post_from_phone(overland_body(self.fresh_points(OTHERS_POINTS)))
        for account in others:
            account.wait_for_analysis()
        return address

    @property
    def database_url(self) -> str:
        return postgres.url(self.server.data.cluster)

    def account(self) -> Account:
        return Account(self.address, f"person-{next(self._numbers)}")

    def fresh_points(self, size: int) -> Points:
        """Those of yet another person, with an ordinary phone."""
        return simulate(self.town, MIXED, size, self.seed + next(self._numbers))

    def points(self, shape: str, size: int) -> Points:
        """A shorter history is the end of the longest, so that the two differ in nothing but length."""
        if shape not in self._points:
            self._points[shape] = simulate(self.town, SHAPES[shape], max(self.scale.sizes), self.seed)
        return self._points[shape][-size:]

    def loaded(self, shape: str, size: int, meanwhile: Callable[[], AbstractContextManager] = nullcontext) -> Loaded:
        if (shape, size) not in self._loaded:
            account, points, file = self.account(), self.points(shape, size), self.folder / "Records.json"
            say(f"Importing {size:,} {shape} points")
            write_records(points, file)
            with meanwhile():
                self._loaded[shape, size] = load(account, points, file)
            file.unlink()
        return self._loaded[shape, size]

    def histories(self) -> dict[str, list[Loaded]]:
        """Those of each shape, the shortest first."""
        return {shape: [self.loaded(shape, size) for size in self.scale.sizes] for shape in SHAPES}


def say(progress: str) -> None:
    print(f"{progress}...", file=sys.stderr, flush=True)
