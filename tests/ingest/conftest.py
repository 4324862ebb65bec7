import pytest

from accounts.devices import add_phone
from ingest.changes import history_changed
from ingest.formats import limits


@pytest.fixture
def wakes(monkeypatch):
    """The owners announced to the analysis, which does not run."""
    sent = []
    monkeypatch.setattr(history_changed, "listeners", [lambda owner_id, _: sent.append(owner_id)])
    return sent


@pytest.fixture
def token(ada):
    return add_phone(ada, "Phone")[1]


@pytest.fixture
def small_batches(monkeypatch):
    """Batches of some hundred points, so that a small file has several."""
    monkeypatch.setattr(limits, "BATCH_POINTS", 100)
    monkeypatch.setattr(limits, "BLOCK_BYTES", 8192)
