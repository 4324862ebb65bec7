"""Every logger writes to standard error through one formatter, which lets no position or token through."""

import logging

from config.settings.environment import env

__all__ = ["LOGGING"]

logging.captureWarnings(True)

LOGGING = {
    "version": 1,
    "disable_existing_loggers": False,
    "formatters": {"redacting": {"class": "config.log_redaction.RedactingFormatter"}},
    "handlers": {"stderr": {"class": "logging.StreamHandler", "formatter": "redacting"}},
    "root": {"handlers": ["stderr"], "level": env.str("SOJOURN_LOG_LEVEL", "WARNING").upper()},
    "loggers": {
        # These come with handlers of their own, which naming them here removes.
        **{name: {"level": "NOTSET", "propagate": True} for name in ("django", "django.server", "_granian")},
        # Refusals are counted on the monitoring page; a line for each would let anyone fill the disk.
        "django.request": {"level": "ERROR"},
    },
}
