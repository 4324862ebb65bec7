import pytest

from roads import installing
from tests.access.household import furnish
from tests.analysis.stored import install_town


@pytest.fixture(autouse=True)
def _no_downloads(monkeypatch):
    """Generated input can name any address, and none may be visited."""
    monkeypatch.setattr(installing, "download", lambda *_: pytest.fail("A region was about to be downloaded."))


@pytest.fixture
def the(transactional_db, ada, bo, stranger, admin, settings, tmp_path, tmp_path_factory):
    """The things on a furnished server."""
    settings.CACHE_DIR = tmp_path / "cache"
    settings.METRICS_TOKEN = "metrics-token"
    return furnish(ada, bo, stranger, install_town(tmp_path_factory))
