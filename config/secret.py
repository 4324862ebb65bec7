"""The secret key: given by the operator, or made once and kept in the data folder."""

import os
import secrets
import tempfile
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from django.core.exceptions import ImproperlyConfigured

FILE_NAME = "secret-key"
MIN_LENGTH = 50


def secret_key(given: str, data_dir: Path) -> str:
    if not given and not (data_dir / FILE_NAME).exists():
        with suppress(FileExistsError):  # Of processes that start together, the first one's key stands.
            _write(secrets.token_urlsafe(48), data_dir, place=os.link)
    key = (given or (data_dir / FILE_NAME).read_text()).strip()
    if len(key) < MIN_LENGTH:
        raise ImproperlyConfigured(
            f"The secret key needs at least {MIN_LENGTH} characters. `openssl rand -hex 32` makes one."
        )
    return key


def keep_key(key: str, data_dir: Path) -> None:
    _write(key, data_dir, place=os.replace)


def _write(key: str, data_dir: Path, place: Callable[[str, Path], None]) -> None:
    data_dir.mkdir(mode=0o700, parents=True, exist_ok=True)
    with tempfile.NamedTemporaryFile("w", dir=data_dir, delete_on_close=False) as draft:
        print(key, file=draft, flush=True)
        os.fsync(draft.fileno())
        place(draft.name, data_dir / FILE_NAME)
