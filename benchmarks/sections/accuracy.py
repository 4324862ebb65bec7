"""What `analyze --json` prints, judged by the scorers that come with the files."""

import json
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path
from statistics import mean
from tempfile import TemporaryDirectory
from typing import Any

from pmtiles.reader import MemorySource, all_tiles

from analysis.cli.files import read_history
from analysis.cli.pipeline import analyse
from analysis.cli.report import as_json
from benchmarks import monaco
from benchmarks.bench import SHARED, Bench, say
from benchmarks.tables import JUDGED, UNJUDGED, Table, at_least, at_most, number
from benchmarks.venue_names import share_named
from roads.atlas import Atlas
from roads.build import build_region
from roads.mercator import Tile
from simulation.phones import MIXED, THRIFTY
from simulation.venue_visits import lone_venues

MONACO_SEEDS = range(100, 109)
# Each score's name, how the lives' scores are summed up, and the target with roads.
LIFE_SCORES: dict[str, tuple[str, Any, Any, float]] = {
    "visit_f1": ("visit F1", mean, at_least, 0.95),
    "place_f1": ("place F1", mean, at_least, 0.93),
    "home_error_m": ("home, worst error (m)", max, at_most, 30),
    "work_error_m": ("work, worst error (m)", max, at_most, 30),
    "move_error_days": ("house move, error (days)", max, at_most, 7),
    "bad_points_caught": ("bad points caught", mean, at_least, 0.97),
    "good_points_lost": ("good points lost", mean, at_most, 0.005),
    "distance_error": ("distance error", mean, at_most, 0.04),
    "commute_f1": ("commute F1", mean, at_least, 0.95),
    "route_match": ("route match", mean, at_least, 0.97),
    "route_grouping": ("route grouping", mean, at_least, 0.95),
    "flight_f1": ("flight F1", mean, at_least, 1),
}
VENUE_ROUNDS = 3  # Monaco has too few such venues for one round to be steady.


def measure(bench: Bench) -> Iterator[Table]:
    if not samples("lives"):
        say(f"Skipping accuracy, as {SHARED} is not here")
        return
    build_region(SHARED / "data/roads/liechtenstein.osm.pbf", bench.folder / "region", street_map=False)
    without, with_roads = (
        [_score("score.py", [life], atlas, bench.folder) for life in samples("lives")]
        for atlas in (Atlas([]), Atlas([bench.folder / "region"]))
    )
    rows = []
    for key, (name, sum_up, judge, limit) in LIFE_SCORES.items():
        plain, fitted = (sum_up(s[key] for s in scores if s[key] is not None) for scores in (without, with_roads))
        rows.append([name, number(plain), *judge(limit, fitted)])
    note = "Means over the lives, unless said otherwise. Their true routes come from Valhalla, which flatters the fit."
    yield Table("Accuracy on simulated lives", ["score", "without roads", "with roads", "target", ""], rows, note)

    yield _fitted_to_squares(bench.folder)

    pooled = _score("score_diary.py", samples("diaries"), Atlas([]), bench.folder)
    rows = [
        ["visits in the diaries", str(pooled["stays"]), *UNJUDGED],
        ["their F1", *at_least(0.97, pooled["stay_f1"])],
        ["mode accuracy", *at_least(0.85, pooled["mode_accuracy"])],
    ]
    note = (
        "One traveller's diaries, from MobilityNet. These same files were in view when the thresholds were set, and "
        "their mode score counts rail as driving."
    )
    yield Table("Accuracy on one traveller's real phones", ["score", *JUDGED], rows, note)
    yield _venue_names(bench.seed)


def _venue_names(seed: int) -> Table:
    rows = []
    for town in ("Perth", "Monaco"):
        archive = MemorySource((SHARED / f"data/tiles/{town.lower()}.pmtiles").read_bytes())
        tiles = {Tile(*zxy): gzipped for zxy, gzipped in all_tiles(archive)}
        venues = lone_venues(tiles)
        seeds = range(seed, seed + VENUE_ROUNDS)
        dozing, usual = (mean(share_named(tiles, venues, phone, one) for one in seeds) for phone in (THRIFTY, MIXED))
        rows.append([town, str(len(venues)), number(dozing), *at_least(0.9, usual)])
    note = "Single simulated hours at real venues that stand alone. A visit that is missed counts as unnamed."
    return Table(
        "Venues named from map squares", ["town", "venues", "dozing phone", "usual phone", "target", ""], rows, note
    )


def _fitted_to_squares(folder: Path) -> Table:
    matches: dict[str, list[float]] = {mode: [] for mode in monaco.MODES}
    with TemporaryDirectory(dir=folder) as name:
        files = [Path(name, "result.json"), Path(name, "truth.json")]
        for mode, *contents in monaco.commuters(SHARED / "data", Path(name), MONACO_SEEDS):
            for file, content in zip(files, contents, strict=True):
                file.write_text(json.dumps(content))
            matches[mode].append(_run_scorer("score.py", files)["route_match"] or 0)
    rows = [[f"route match, {mode}", *at_least(0.9, mean(scores))] for mode, scores in matches.items()]
    note = f"{len(MONACO_SEEDS)} simulated commuters a mode, with three kinds of phone. True routes are an extract's."
    return Table("Commutes in Monaco, fitted to map squares", ["score", *JUDGED], rows, note)


def samples(kind: str) -> list[Path]:
    return sorted((SHARED / "data" / kind).glob("*.csv.gz"))


def _score(scorer: str, files: list[Path], atlas: Atlas, folder: Path) -> dict[str, Any]:
    arguments = []
    for file in files:
        history, result = read_history([file]), folder / f"{file.name}.json"
        result.write_text(json.dumps(as_json(history, analyse(history, atlas))))
        arguments += [result, file.with_name(file.name.replace(".csv.gz", ".truth.json"))]
    return _run_scorer(scorer, arguments)


def _run_scorer(scorer: str, arguments: list[Path]) -> dict[str, Any]:
    # With -E the scorers find each other, whatever PYTHONSAFEPATH says.
    return json.loads(subprocess.check_output([sys.executable, "-EB", SHARED / "tools" / scorer, *arguments]))
