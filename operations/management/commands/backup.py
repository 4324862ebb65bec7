import os
import secrets
from argparse import ArgumentParser
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO, Any

from django.core.management import BaseCommand, CommandError

from operations.backups.archive import write_backup

PRIVATE = 0o600


class Command(BaseCommand):
    help = "Write every account, point, correction, token and stored file into one file. Safe while running."
    requires_system_checks = ()

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("file", type=Path)

    def handle(self, file: Path, **options: Any) -> None:
        if file.exists() and not file.is_file():
            raise CommandError(f"{file} is not a file. Name the file to write, such as sojourn.zip.")
        try:
            with _whole_or_not_at_all(file) as draft:
                write_backup(draft)
        except OSError as error:
            raise CommandError(f"Could not write {file}: {error.strerror}.") from error
        self.stdout.write(str(file))


@contextmanager
def _whole_or_not_at_all(file: Path) -> Iterator[IO[bytes]]:
    """An earlier file of that name stands until this one is whole.

    The draft has no name, so not even `kill -9` leaves it behind. Where that cannot be, its name says what it is.
    """
    unfinished = file.with_name(f"{file.name}.{secrets.token_hex(4)}.unfinished")
    try:
        descriptor, is_nameless = os.open(file.parent, os.O_TMPFILE | os.O_WRONLY, PRIVATE), True
    except (AttributeError, OSError):
        descriptor, is_nameless = os.open(unfinished, os.O_CREAT | os.O_EXCL | os.O_WRONLY, PRIVATE), False
    try:
        with os.fdopen(descriptor, "wb") as draft:
            yield draft
            draft.flush()
            os.fsync(descriptor)
            if is_nameless:
                # Python follows the link only if given a folder's descriptor, which an absolute path leaves unused.
                os.link(f"/proc/self/fd/{descriptor}", unfinished, src_dir_fd=descriptor)
        unfinished.replace(file)
    finally:
        unfinished.unlink(missing_ok=True)
