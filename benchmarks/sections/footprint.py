from collections.abc import Iterator
from time import perf_counter, sleep

import psutil
from django.db import connections

from benchmarks.accounts import Connection
from benchmarks.bench import Bench
from benchmarks.drill.server import running
from benchmarks.processes import MB, PARTS, family, part, pss_mb
from benchmarks.tables import JUDGED, UNJUDGED, Table, at_most, duration, number
from config.autoscaling import KEEP_ANALYSIS_S

ENGINES = ("numba", "llvmlite", "tzfpy", "shapely", "osmium", "valhalla")
REST_S = KEEP_ANALYSIS_S + 20  # Long enough for what was loaded to be let go, and for each sweep to have run.


def measure(bench: Bench) -> Iterator[Table]:
    account = bench.loaded("sparse", bench.scale.sizes[-1]).account
    connections.close_all()
    sleep(REST_S)
    parts_mb = {name: pss_mb(part(bench.server, name)) for name in PARTS}
    # Libraries that this process has loaded too would otherwise count only in part.
    own = psutil.Process().memory_full_info()
    whole_mb = pss_mb(family(psutil.Process().pid)[1:]) + (own.pss - own.uss) / MB
    files = {mapped.path for process in part(bench.server, "web") for mapped in process.memory_maps()}
    engines = [name for name in ENGINES if any(f"/{name}/" in file for file in files)]
    rows = [
        [f"the whole instance after {REST_S} s of rest, after all of the above (PSS)", *at_most(600, whole_mb, " MB")],
        *([f"of which {name}", f"{number(mb)} MB", *UNJUDGED] for name, mb in parts_mb.items()),
        [f"analysis engines in the web process {', '.join(engines)}", *at_most(0, len(engines))],
    ]

    bench.close()
    started_s = perf_counter()
    with running(bench.server.data.path, bench.folder / "log") as again:
        Connection(again.address, account.headers).send("GET", "/")
        rows.append(["a second `./run`, until the map page has come", duration(perf_counter() - started_s), *UNJUDGED])
    yield Table("Footprint", ["what", *JUDGED], rows)
