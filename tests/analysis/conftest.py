from functools import partial

import pytest

from tests.analysis.stored import install_town


@pytest.fixture
def add_region(settings, tmp_path, tmp_path_factory):
    settings.CACHE_DIR = tmp_path / "cache"
    return partial(install_town, tmp_path_factory)
