import os
import pickle
import subprocess
import sys

from django.db import connection

from tests.access.calls import Rule
from tests.access.routes import every_call

ENGINES = {"numba", "llvmlite", "tzfpy", "shapely", "osmium", "valhalla"}


def test_a_process_that_has_served_every_route_has_loaded_no_analysis_engine(the, settings):
    overrides = {name: getattr(settings, name) for name in ("STORAGES", "CACHES", "CACHE_DIR", "METRICS_TOKEN")}
    overrides["database"] = connection.settings_dict["NAME"]
    tokens = {Rule.PHONE: the.device_token, Rule.METRICS: settings.METRICS_TOKEN}

    web = subprocess.run(
        [sys.executable, "-m", "tests.access.serve_every_route"],
        input=pickle.dumps((overrides, every_call(the), tokens)),
        env=os.environ | {"DJANGO_SETTINGS_MODULE": "config.settings"},
        cwd=settings.BASE_DIR,
        capture_output=True,
    )

    assert web.returncode == 0, web.stderr.decode()
    loaded = set(web.stdout.decode().split())
    assert "rest_framework" in loaded
    assert loaded & ENGINES == set()
