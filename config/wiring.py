"""Imports point down. Whatever has to travel up does so through these lists, and in no other way."""

from accounts.consent import opted_out
from accounts.deletion import ACCOUNT
from accounts.holdings import HOLDINGS
from analysis import schedule
from analysis.corrections.holding import CORRECTIONS
from analysis.events import last_seen_changed, timeline_changed
from analysis.holding import RESULTS
from analysis.map_areas.wanted import MAP_AREAS
from dashboard.deletion.plans import RETENTION
from dashboard.history.indexing import follow_change
from dashboard.models import TILE_INDEX
from ingest.changes import history_changed
from ingest.holding import POINTS
from ingest.imports.actions import IMPORTING
from ingest.protocols.apps import replying_to_owntracks
from jobs.kinds import KINDS
from jobs.models import JOBS
from roads.regions import BUILDING
from together.comparisons.agreeing import COMPARING, hold_comparisons
from together.forgetting import TOGETHER
from together.owntracks import add_friends
from together.shares import follow_owner, pause_shares
from together.studies.actions import STUDYING


def connect() -> None:
    KINDS.update(
        {
            kind.name: kind
            for kind in (IMPORTING, BUILDING, *schedule.STEPS, schedule.SQUARES, COMPARING, STUDYING, RETENTION)
        }
    )

    history_changed.listeners = [schedule.points_changed]
    timeline_changed.listeners = [follow_change]
    last_seen_changed.listeners = [follow_owner]
    opted_out.listeners = [pause_shares, hold_comparisons]
    replying_to_owntracks.listeners = [add_friends]
    # From the top down: each may still read what those after it hold, and the lock that stops phones is taken last.
    HOLDINGS[:] = [TILE_INDEX, TOGETHER, CORRECTIONS, MAP_AREAS, RESULTS, POINTS, JOBS, ACCOUNT]
