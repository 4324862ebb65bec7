"""Limits on what comes in, and what `ingest` needs from the apps above it, by name."""

from config.settings.environment import env

ACCOUNT_ARCHIVE_READER = "dashboard.exports.archive.read_archive"  # Given a stream and the owner's id; yields batches.

MAX_UPLOAD_BYTES = env.int("SOJOURN_MAX_UPLOAD_GB", 20) * 10**9
TRAFFIC_FLUSH_S = 2  # How long a process gathers traffic counts before it stores them.
