"""The database, Redis and file storage."""

import sys
from pathlib import Path

from config.settings.environment import CACHE_DIR, DATA_DIR, env

__all__ = [
    "CACHES",
    "CACHE_DIR",
    "DATABASES",
    "DATA_DIR",
    "GDAL_LIBRARY_PATH",
    "GEOS_LIBRARY_PATH",
    "REDIS_URL",
    "STORAGES",
]

DATABASES = {"default": env.db_url("SOJOURN_DATABASE_URL", engine="django.contrib.gis.db.backends.postgis")}

REDIS_URL = env.str("SOJOURN_REDIS_URL")
CACHES = {
    "default": {
        "BACKEND": "django.core.cache.backends.redis.RedisCache",
        "LOCATION": REDIS_URL.replace("redis+socket:", "unix:").replace("virtual_host=", "db="),
    }
}

STORAGES = {
    "default": {"BACKEND": "django.core.files.storage.FileSystemStorage", "OPTIONS": {"location": DATA_DIR / "files"}},
    "staticfiles": {"BACKEND": "django.contrib.staticfiles.storage.StaticFilesStorage"},
}

GDAL_LIBRARY_PATH = str(Path(sys.prefix) / "lib/libgdal.so")
GEOS_LIBRARY_PATH = str(Path(sys.prefix) / "lib/libgeos_c.so")
