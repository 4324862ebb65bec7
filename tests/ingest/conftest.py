import pytest

from accounts.devices import add_phone
from ingest.formats import limits


@pytest.fixture
def wakes(monkeypatch):
    """The wake-ups sent to the analysis, which does not run."""
    sent = []
    monkeypatch.setattr("ingest.changes.wake", lambda task, owner_id, countdown=None: sent.append(owner_id))
    return sent


@pytest.fixture
def token(ada):
    return add_phone(ada, "Phone")[1]


@pytest.fixture
def small_batches(monkeypatch):
    """Batches of some hundred points, so that a small file has several."""
    monkeypatch.setattr(limits, "BATCH_POINTS", 100)
    monkeypatch.setattr(limits, "BLOCK_BYTES", 8192)
