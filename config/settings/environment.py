"""The environment, and the folders that other settings build on."""

from pathlib import Path

import environ

env = environ.Env()

BASE_DIR = Path(__file__).resolve().parents[2]
DATA_DIR = Path(env.str("SOJOURN_DATA", str(Path.home() / ".local/share/sojourn")))
# Holds only what can be made again, and nothing about any person.
CACHE_DIR = Path(env.str("SOJOURN_CACHE", str(Path.home() / ".cache/sojourn")))
