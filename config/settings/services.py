"""The database, Redis, file storage and the secret key."""

import re
import sys
from pathlib import Path
from typing import Any

from django.core.exceptions import ImproperlyConfigured

from config.secret import secret_key
from config.settings.environment import CACHE_DIR, DATA_DIR, env

__all__ = [
    "BACKUP_EVERY_HOURS",
    "BACKUP_KEEP_DAYS",
    "CACHES",
    "CACHE_DIR",
    "DATABASES",
    "DATA_DIR",
    "GDAL_LIBRARY_PATH",
    "GEOS_LIBRARY_PATH",
    "MAP_SOURCE",
    "REDIS_URL",
    "SECRET_KEY",
    "STATIC_ROOT",
    "STATIC_URL",
    "STORAGES",
    "WHITENOISE_IMMUTABLE_FILE_TEST",
    "WHITENOISE_USE_FINDERS",
]

SECRET_KEY = secret_key(env.str("SOJOURN_SECRET_KEY", ""), DATA_DIR)

_database = env.db_url("SOJOURN_DATABASE_URL", engine="config.postgis")
for _name in ("host", "port"):  # A socket's folder is given after the `?`, where `dbshell` would not look.
    if _name in _database.get("OPTIONS", {}):
        _database[_name.upper()] = _database["OPTIONS"].pop(_name)
DATABASES = {
    "default": {
        **_database,
        "CONN_MAX_AGE": None,
        "CONN_HEALTH_CHECKS": True,
        "OPTIONS": {
            "connect_timeout": 5,
            "keepalives_idle": 30,  # Notices a database host that vanished without closing the connection.
            "prepare_threshold": 5,  # Planning a phone's write costs more than running it. The ORM never prepares.
            **_database.get("OPTIONS", {}),
        },
    }
}

REDIS_URL = env.str("SOJOURN_REDIS_URL")
if REDIS_URL.lower().startswith("rediss:") and "ssl_cert_reqs=" not in REDIS_URL:  # Celery would check no certificate.
    REDIS_URL += f"{'&' if '?' in REDIS_URL else '?'}ssl_cert_reqs=required"
CACHES = {
    "default": {
        "BACKEND": "django.core.cache.backends.redis.RedisCache",
        # Celery and redis-py spell the address of a Unix socket differently.
        "LOCATION": REDIS_URL.replace("redis+socket:", "unix:").replace("virtual_host=", "db="),
        "OPTIONS": {"socket_connect_timeout": 1, "socket_timeout": 2},
    }
}


def _storage(folder: Path, name_in_bucket: str) -> dict[str, Any]:
    options: dict[str, object]
    if bucket := env.str("SOJOURN_S3_BUCKET", ""):
        options = {
            "bucket_name": bucket,
            "location": name_in_bucket,
            "endpoint_url": env.str("SOJOURN_S3_ENDPOINT", "") or None,
            "file_overwrite": False,
            "max_memory_size": 2**24,  # A larger file is read through the disk. The default is all of it in memory.
        }
        return {"BACKEND": "storages.backends.s3.S3Storage", "OPTIONS": options}
    options = {"location": folder, "file_permissions_mode": 0o600, "directory_permissions_mode": 0o700}
    return {"BACKEND": "django.core.files.storage.FileSystemStorage", "OPTIONS": options}


STORAGES = {
    "default": _storage(DATA_DIR / "files", "files"),
    "backups": _storage(Path(env.str("SOJOURN_BACKUPS", "") or DATA_DIR / "backups"), "backups"),
    "staticfiles": {"BACKEND": "whitenoise.storage.CompressedStaticFilesStorage"},
}

# The launcher collects the static files into a folder named after their contents. With that name in the address,
# browsers may keep them for good, and ES modules that import each other need no rewriting.
STATIC_ROOT = env.str("SOJOURN_STATIC_ROOT", "") or None
STATIC_URL = f"/static/{Path(STATIC_ROOT).name}/" if STATIC_ROOT else "/static/"
WHITENOISE_USE_FINDERS = not STATIC_ROOT
WHITENOISE_IMMUTABLE_FILE_TEST = "." if STATIC_ROOT else None

BACKUP_EVERY_HOURS = env.int("SOJOURN_BACKUP_EVERY_HOURS", 24)  # 0 turns the schedule off.
BACKUP_KEEP_DAYS = env.int("SOJOURN_BACKUP_KEEP_DAYS", 7)

# A PMTiles archive's address or path. It is empty where map downloads are forbidden.
PROTOMAPS_PLANET = "https://data.source.coop/protomaps/openstreetmap/v4.pmtiles"
MAP_SOURCE = env.str("SOJOURN_MAP_SOURCE", "") or PROTOMAPS_PLANET
if MAP_SOURCE.lower() == "off":
    MAP_SOURCE = ""
elif "://" in MAP_SOURCE and not re.match(r"https?://[\w\[][^/@\s]*(/|$)", MAP_SOURCE):
    raise ImproperlyConfigured("SOJOURN_MAP_SOURCE must be off, a file, or an http(s) address with no user name in it.")


def _own_library(name: str) -> str | None:
    """The library installed beside this Python, if there is one; otherwise Django searches the system."""
    found = (Path(sys.base_prefix) / "lib" / f"{name}{suffix}" for suffix in (".so", ".dylib"))
    return next((str(path) for path in found if path.exists()), None)


GDAL_LIBRARY_PATH = _own_library("libgdal")
GEOS_LIBRARY_PATH = _own_library("libgeos_c")
