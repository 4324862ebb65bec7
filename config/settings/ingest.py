"""Limits on what comes in."""

from config.settings.environment import env

MAX_UPLOAD_BYTES = env.int("SOJOURN_MAX_UPLOAD_GB", 20) * 10**9
TRAFFIC_FLUSH_S = 2  # How long a process gathers traffic counts before it stores them.
