"""The tasks' own functions, called in this process on the server's database."""

from collections.abc import Iterator

from django.db import transaction

from analysis.store.history import store_history
from base.pieces import finish
from base.times import EARLIEST_MS, LATEST_MS
from benchmarks.bench import Bench
from benchmarks.tables import Table, count, duration, rate
from benchmarks.timing import seconds_of
from config.celery import app
from ingest.reading import read_points


def measure(bench: Bench) -> Iterator[Table]:
    rows = []
    for shape, histories in bench.histories().items():
        owners = [(history.account.person.pk, history.size) for history in histories]
        reading = (rate(size, seconds_of(read_points, pk, EARLIEST_MS, LATEST_MS)) for pk, size in owners)
        rows.append([f"{shape}: reading points", *reading])
        settling = (
            min(seconds_of(transaction.atomic(finish), store_history(pk)) for _ in range(2)) for pk, _ in owners
        )
        rows.append([f"{shape}: places, home, work and commutes again", *map(duration, settling)])
    yield Table("Steps over a whole history", ["step", *map(count, bench.scale.sizes)], rows)

    app.loader.import_default_modules()
    rows = [
        [f"`{name}`", f"{entry['schedule']:,} s", duration(seconds_of(app.tasks[name]))]
        for name, entry in sorted(app.conf.beat_schedule.items())
    ]
    yield Table("Scheduled tasks", ["task", "every", "takes"], rows, "With every history above on the server.")
