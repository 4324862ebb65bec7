"""The data folder: whether this release may open it, and who is using it."""

from __future__ import annotations

import re
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from base import VERSION

from . import Refusal, postgres
from .locks import locked_if_free
from .runtime import pinned_programs

# A socket's whole path must fit in about 100 bytes, and this one also goes into URLs unquoted.
FIT_FOR_SOCKETS = re.compile(r"[\w./-]{1,70}", re.ASCII)


@dataclass(frozen=True)
class DataFolder:
    path: Path

    @property
    def services(self) -> Path:
        """Closed to other users, which is what keeps the sockets in it private."""
        return self.path / "services"

    @property
    def cluster(self) -> Path:
        return self.services / "postgres"

    @property
    def guest_lock(self) -> Path:
        """Shared by the commands that use another launcher's services."""
        return self.services / "guest.lock"

    @property
    def open_to_guests(self) -> Path:
        return self.services / "open"

    def open(self) -> None:
        """Create the folder if it is new. Refuse it, untouched, if this release cannot read it."""
        release = self.path / "release"
        last = release.read_text().strip() if release.exists() else VERSION
        if _numbers(last) > _numbers(VERSION):
            raise Refusal(
                f"{self.path} was last used by Sojourn {last}, and this is {VERSION}. Nothing was changed. Run {last} "
                "or newer, or go back by restoring a backup from before the upgrade into an empty data folder."
            )
        ours = pinned_programs()["postgresql"].partition(".")[0]
        if (theirs := postgres.major_version(self.cluster)) not in (None, ours):
            raise Refusal(
                f"{self.path} holds a PostgreSQL {theirs} database, and this release runs PostgreSQL {ours}. Nothing "
                "was changed. Run `backup FILE` with the release that made it, then `restore FILE` with this one, "
                "into an empty data folder."
            )
        self.path.mkdir(mode=0o700, parents=True, exist_ok=True)
        self.services.mkdir(mode=0o700, exist_ok=True)

    @contextmanager
    def claimed(self) -> Iterator[bool]:
        """Try to become the one launcher that runs this folder's services."""
        with locked_if_free(self.services / "owner.lock") as ours:
            if ours:
                self.open_to_guests.unlink(missing_ok=True)  # Left by an owner that was killed.
            yield ours

    def mark_release(self) -> None:
        keep(self.path / "release", f"{VERSION}\n")

    @contextmanager
    def short_path(self) -> Iterator[Path]:
        """A path to the services' folder under which a socket can be named."""
        if FIT_FOR_SOCKETS.fullmatch(str(self.services)):
            yield self.services
            return
        with short_scratch_folder() as scratch:
            (scratch / "services").symlink_to(self.services)
            yield scratch / "services"


@contextmanager
def short_scratch_folder() -> Iterator[Path]:
    with tempfile.TemporaryDirectory(prefix="sojourn-", dir="/tmp") as folder:  # TMPDIR may be long.
        yield Path(folder)


def keep(path: Path, text: str) -> None:
    """Make this the file's text, in one step, and without writing if it already is."""
    if not path.exists() or path.read_text() != text:
        draft = path.with_suffix(".new")
        draft.write_text(text)
        draft.replace(path)


def _numbers(version: str) -> list[int]:
    return [int(number) for number in re.findall(r"\d+", version)]
