"""Simulated commuters on Monaco's real streets, fitted with nothing but the map's tiles."""

from collections.abc import Iterable, Iterator
from datetime import date
from functools import partial
from pathlib import Path
from typing import Any

from analysis.cli.files import read_history
from analysis.cli.pipeline import analyse
from analysis.cli.report import as_json
from analysis.core.items import Mode
from roads.atlas import Atlas
from roads.build import build_region
from roads.squares.copying import copy_to_folder
from simulation import LOGGER, MIXED, THRIFTY, Person, live, record, truth_of, write_csv
from simulation.geography import MONACO
from simulation.real_streets import RealStreets

MODES = (Mode.DRIVE, Mode.CYCLE, Mode.WALK)
PHONES = (MIXED, THRIFTY, LOGGER)
REACH_M = 1500
DAYS = 14


def commuters(data: Path, folder: Path, seeds: Iterable[int]) -> Iterator[tuple[Mode, dict[str, Any], dict[str, Any]]]:
    """What `analyze --map` prints for each, and the truth. True routes come from the extract, three years older."""
    build_region(data / "roads/monaco.osm.pbf", folder / "monaco", street_map=False)
    truth, copy_squares = (
        Atlas([folder / "monaco"]),
        partial(copy_to_folder, str(data / "tiles/monaco.pmtiles"), folder),
    )
    for seed in seeds:
        town = RealStreets(seed, MONACO, REACH_M, truth.route)
        for turn, mode in enumerate(MODES):
            life = live(town, Person(seed * len(MODES) + turn, travel=mode), date(2026, 3, 2), DAYS)
            recording = record(life, PHONES[(seed + turn) % len(PHONES)], seed)
            write_csv(recording.points, folder / "life.csv")
            history = read_history([folder / "life.csv"])
            yield mode, as_json(history, analyse(history, Atlas([]), copy_squares)), truth_of(life, recording)
