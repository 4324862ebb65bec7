"""Commands as a shell runs them, the launcher's own start included."""

from collections.abc import Iterator
from dataclasses import replace
from datetime import UTC, datetime

from django.db.models import Sum

from accounts.models import Device
from benchmarks.bench import Bench
from benchmarks.tables import Table, count, duration
from benchmarks.timing import seconds_of
from launcher.data import DataFolder
from simulation import write_csv, write_gpx
from simulation.herd import herd_csv

SMALL_FILE_POINTS = 1000


def measure(bench: Bench) -> Iterator[Table]:
    account, size = bench.account(), bench.scale.sizes[0]
    small, large, herd, backup = (str(bench.folder / name) for name in ("day.gpx", "life.csv", "herd.csv", "backup"))
    write_gpx(bench.fresh_points(SMALL_FILE_POINTS), bench.folder / small)
    write_csv(bench.points("sparse", size), bench.folder / large)
    (bench.folder / herd).write_text(herd_csv(bench.town.site, datetime.now(UTC)))
    stored = Device.objects.aggregate(points=Sum("point_count"))["points"] + size

    commands = {
        "`help`": ["help"],
        f"`analyze`, {SMALL_FILE_POINTS:,} points": ["analyze", small],
        f"`analyze`, {count(size)} points": ["analyze", large],
        "`relate`, a simulated herd": ["relate", herd],
        "`adduser`": ["adduser", "newcomer"],
        f"`import`, {count(size)} points": ["import", account.person.username, large],
        "`rebuild`, until the workers take over": ["rebuild", account.person.username],
    }
    rows = [[name, duration(seconds_of(bench.server.command, *words))] for name, words in commands.items()]
    account.wait_for_analysis()
    rows.append([f"`backup`, {count(stored)} points", duration(seconds_of(bench.server.command, "backup", backup))])
    elsewhere = replace(bench.server, data=DataFolder(bench.folder / "restored"))
    rows.append(["`restore` of that, into a new folder", duration(seconds_of(elsewhere.command, "restore", backup))])
    yield Table("Commands", ["command", "from start to end"], rows)
