"""Imports point down. Whatever has to travel up does so through these lists, and in no other way."""

from analysis.events import timeline_changed
from dashboard.history.indexing import follow_change


def connect() -> None:
    timeline_changed.listeners = [follow_change]
