"""`rediss://`, against a Redis of the test's own whose certificate it signed itself, for 127.0.0.1 alone."""

import os
import subprocess
import sys

import pytest

from tests.launcher.conftest import free_port

TRY_EACH_CLIENT = """
import django
django.setup()
from django.core.cache import cache
from accounts.caching import redis_client
from config.celery import app

def celery():
    app.connection_for_write().default_channel.client.ping()

for client in (lambda: cache.get("key"), lambda: redis_client().ping(), celery):
    try:
        client()
        print("connected")
    except Exception as error:
        print("refused" if "CERTIFICATE_VERIFY_FAILED" in str(error) else repr(error))
"""


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    folder, port = tmp_path_factory.mktemp("tls"), free_port()
    signing = "openssl req -x509 -newkey rsa:2048 -nodes -keyout key -out cert -subj /CN=redis"
    subprocess.run([*signing.split(), "-addext", "subjectAltName=IP:127.0.0.1"], cwd=folder, check=True)
    options = f"--bind 127.0.0.1 --port 0 --tls-port {port} --tls-cert-file cert --tls-key-file key"
    command = ["redis-server", *options.split(), "--tls-auth-clients", "no", "--save", ""]
    with subprocess.Popen(command, cwd=folder, stdout=subprocess.PIPE, text=True) as redis:
        try:
            assert any("Ready to accept" in line for line in redis.stdout)
            yield {"port": port, "cert": folder / "cert"}
        finally:
            redis.kill()


@pytest.mark.parametrize(
    ("url", "outcome"),
    [
        ("rediss://127.0.0.1:{port}/0", "refused"),
        ("rediss://127.0.0.1:{port}/0?ssl_ca_certs={cert}", "connected"),
        ("rediss://localhost:{port}/0?ssl_ca_certs={cert}", "refused"),
    ],
    ids=["unknown signer", "trusted signer", "another name"],
)
def test_the_cache_and_celery_check_the_certificate(server, url, outcome):
    environment = os.environ | {"SOJOURN_REDIS_URL": url.format(**server), "DJANGO_SETTINGS_MODULE": "config.settings"}

    printed = subprocess.check_output([sys.executable, "-c", TRY_EACH_CLIENT], env=environment, text=True)

    assert printed.splitlines() == [outcome] * 3
