"""The secret key: given by the operator, or made once and kept in the data folder."""

import os
import secrets
import tempfile
from contextlib import suppress
from pathlib import Path

from django.core.exceptions import ImproperlyConfigured

FILE_NAME = "secret-key"
MIN_LENGTH = 50


def secret_key(given: str, data_dir: Path) -> str:
    key = given.strip() or _kept_key(data_dir / FILE_NAME)
    if len(key) < MIN_LENGTH:
        raise ImproperlyConfigured(
            f"The secret key needs at least {MIN_LENGTH} characters. `openssl rand -hex 32` makes one."
        )
    return key


def _kept_key(path: Path) -> str:
    if not path.exists():
        path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        with tempfile.NamedTemporaryFile("w", dir=path.parent) as draft, suppress(FileExistsError):
            print(secrets.token_urlsafe(48), file=draft, flush=True)
            os.fsync(draft.fileno())
            path.hardlink_to(draft.name)  # Of processes that start together, the first one's key stands.
    return path.read_text().strip()
