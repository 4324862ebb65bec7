"""What a worker or the scheduler loads from this app."""

from operations import heartbeats  # noqa: F401  Connects its receivers.
from operations.backups.tasks import back_up  # noqa: F401
