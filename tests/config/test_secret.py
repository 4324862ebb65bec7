from concurrent.futures import ThreadPoolExecutor

import pytest
from django.core.exceptions import ImproperlyConfigured

from config.secret import secret_key


def test_processes_that_start_together_agree_on_one_private_key(tmp_path):
    with ThreadPoolExecutor(8) as pool:
        keys = set(pool.map(lambda _: secret_key("", tmp_path / "new"), range(8)))

    assert keys == {secret_key("", tmp_path / "new")}
    assert [(file.name, file.stat().st_mode & 0o777) for file in (tmp_path / "new").iterdir()] == [
        ("secret-key", 0o600)
    ]


def test_each_install_has_its_own_key(tmp_path):
    assert secret_key("", tmp_path / "one") != secret_key("", tmp_path / "two")


def test_a_given_key_is_not_stored(tmp_path):
    assert secret_key("ab" * 32, tmp_path) == "ab" * 32
    assert list(tmp_path.iterdir()) == []


def test_a_placeholder_is_refused(tmp_path):
    with pytest.raises(ImproperlyConfigured, match="at least 50 characters"):
        secret_key("change-me", tmp_path)
