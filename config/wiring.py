"""Imports point down. Whatever has to travel up does so through these lists, and in no other way."""

from analysis import schedule
from analysis.events import timeline_changed
from dashboard.deletion.retention import RETENTION
from dashboard.history.indexing import follow_change
from ingest.changes import history_changed
from ingest.imports.actions import IMPORTING
from jobs.kinds import KINDS
from roads.regions import BUILDING
from together.comparisons.agreeing import COMPARING
from together.studies.actions import STUDYING


def connect() -> None:
    KINDS.update({kind.name: kind for kind in (IMPORTING, BUILDING, *schedule.STEPS, COMPARING, STUDYING, RETENTION)})

    history_changed.listeners = [schedule.points_changed]
    timeline_changed.listeners = [follow_change]
