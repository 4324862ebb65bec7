import os
import tempfile
from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from django.core.management import BaseCommand, CommandError

from operations.backups.archive import write_backup


class Command(BaseCommand):
    help = "Write every account, point, correction, token and stored file into one file. Safe while running."
    requires_system_checks = ()

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("file", type=Path)

    def handle(self, file: Path, **options: Any) -> None:
        if file.exists() and not file.is_file():
            raise CommandError(f"{file} is not a file. Name the file to write, such as sojourn.zip.")
        try:
            # Readable by its owner alone, and an earlier backup of that name stands until this one is whole.
            with tempfile.NamedTemporaryFile(dir=file.parent, prefix=f".{file.name}.", delete_on_close=False) as draft:
                write_backup(draft)
                draft.flush()
                os.fsync(draft.fileno())
                Path(draft.name).replace(file)
        except OSError as error:
            raise CommandError(f"Could not write {file}: {error.strerror}.") from error
        self.stdout.write(str(file))
