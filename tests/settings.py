"""The real settings, with fast password hashing and tasks run in place."""

import os

# In the environment, so that it reaches every process. A test that downloads serves its own, on loopback.
os.environ["SOJOURN_MAP_SOURCE"] = "/no/such/archive.pmtiles"

from config.settings import *  # noqa: F403
from config.settings import CACHES

PASSWORD_HASHERS = ["django.contrib.auth.hashers.MD5PasswordHasher"]
CELERY_TASK_ALWAYS_EAGER = True
CELERY_TASK_EAGER_PROPAGATES = True
CACHES["default"]["KEY_PREFIX"] = f"test-{os.getpid()}"
TRAFFIC_FLUSH_S = 0
