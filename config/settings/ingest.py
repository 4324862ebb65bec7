"""Limits on what comes in."""

from config.settings.environment import env

MAX_UPLOAD_BYTES = env.int("SOJOURN_MAX_UPLOAD_GB", 20) * 10**9
# Of each account. Ten years of a point each second are 316 million.
QUOTA_POINTS = env.int("SOJOURN_QUOTA_POINTS", 500_000_000)
QUOTA_FILE_BYTES = env.int("SOJOURN_QUOTA_FILES_MB", max(50 * 1024, 2 * MAX_UPLOAD_BYTES // 2**20)) * 2**20
TRAFFIC_FLUSH_S = 2  # How long a process gathers traffic counts before it stores them.
