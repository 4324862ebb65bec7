"""The environment, and the folders that other settings build on."""

import os
from pathlib import Path

import environ

from base.folders import cache_folder, data_folder

env = environ.FileAwareEnv()  # NAME_FILE names a file that holds the value of NAME.

BASE_DIR = Path(__file__).resolve().parents[2]
DATA_DIR = data_folder()
# Holds only what can be made again, and nothing about any person.
CACHE_DIR = cache_folder()

os.environ.setdefault("NUMBA_CACHE_DIR", str(CACHE_DIR / "numba"))
