"""Before a span is deleted, keep the outside parts of what its points showed at either edge.

The stored timeline will not do: it may be behind, and its corrections may yet be undone.
"""

import pickle
import subprocess
import sys
from itertools import chain
from typing import Any

from accounts.holdings import Selection
from accounts.models import Device
from analysis.core.corrections import POINT_EDITS
from analysis.models import Correction
from analysis.store.rows import load_corrections
from base.folders import APP_DIR
from base.times import DAY_MS, EARLIEST_MS, LATEST_MS, from_ms
from ingest.reading import read_cuts, read_points, read_reports
from ingest.removal import keep_remnant

REACH_MS = 3 * DAY_MS  # No visit or trip bridges a longer silence.
TIMEOUT_S = 120  # Enough to compile the engine, should its cache be gone.


def keep_remnants(span: Selection) -> None:
    edges = []
    for edge_ms in {span.start_ms, span.end_ms} - {EARLIEST_MS, LATEST_MS}:
        window = span.owner_id, edge_ms - REACH_MS, edge_ms + REACH_MS
        if points := read_points(*window):
            of_points = span.own(Correction).filter(edit__in=POINT_EDITS, start__range=list(map(from_ms, window[1:])))
            facts: dict[str, Any] = {
                "software": dict(span.own(Device).values_list("pk", "software")),
                "corrections": load_corrections(of_points),
            }
            facts["reported_visits"], facts["reported_trips"] = read_reports(*window)
            facts["cuts"], facts["remnants"] = read_cuts(*window)
            edges.append((edge_ms, edge_ms == span.start_ms, points, facts))
    for remnant, witness in chain(*_analysed(edges)) if edges else ():
        keep_remnant(span.owner_id, remnant, witness)


def _analysed(edges: list[Any]) -> Any:
    """In a child, unless this process has the engine already. The web server would otherwise hold it for good."""
    if "analysis.core.timeline.build" in sys.modules:
        from analysis.edges import remnants_at

        return [remnants_at(*edge) for edge in edges]
    command = [sys.executable, "-m", "analysis.edges"]
    return pickle.loads(subprocess.check_output(command, input=pickle.dumps(edges), cwd=APP_DIR, timeout=TIMEOUT_S))
