import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

from launcher import Refusal
from launcher.cache import build_step, built, fingerprint


@pytest.fixture(autouse=True)
def _own_cache(monkeypatch, tmp_path):
    monkeypatch.setenv("SOJOURN_CACHE", str(tmp_path / "cache"))


def test_launchers_that_start_together_build_once():
    builds, together = [], threading.Barrier(4)

    def start(_):
        together.wait()
        return built("layer", builds.append)

    with ThreadPoolExecutor(4) as pool:
        folders = set(pool.map(start, range(4)))

    assert builds == [*folders]


def test_a_build_that_failed_half_way_starts_again_from_nothing():
    with pytest.raises(Refusal, match="Run the same command again"):
        built("layer", lambda folder: build_step("sh", "-c", "touch half; exit 1", cwd=folder))

    folder = built("layer", lambda folder: build_step("touch", "whole", cwd=folder))

    assert {file.name for file in folder.iterdir()} == {"whole", ".complete"}


def test_a_fingerprint_follows_the_contents_and_not_the_date(tmp_path):
    lock = tmp_path / "requirements.txt"
    lock.write_text("django==6.1")
    first = fingerprint([lock])

    lock.write_text("django==6.1")
    assert fingerprint([lock]) == first
    lock.write_text("django==6.2")
    assert fingerprint([lock]) != first
