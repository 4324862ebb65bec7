"""Where things live. The launcher and the app both ask here, so that they always agree."""

import os
from pathlib import Path

APP_DIR = Path(__file__).resolve().parents[1]


def is_root() -> bool:
    return os.geteuid() == 0


def data_folder() -> Path:
    return _folder("SOJOURN_DATA", "XDG_DATA_HOME", for_user=".local/share", for_root="/var/lib")


def cache_folder() -> Path:
    return _folder("SOJOURN_CACHE", "XDG_CACHE_HOME", for_user=".cache", for_root="/var/cache")


def _folder(variable: str, xdg_variable: str, for_user: str, for_root: str) -> Path:
    if chosen := os.environ.get(variable):
        return Path(chosen).expanduser().absolute()
    # PostgreSQL refuses to run as root, and the user it runs as instead cannot enter root's home.
    parent = for_root if is_root() else os.environ.get(xdg_variable) or Path.home() / for_user
    return Path(parent) / "sojourn"
