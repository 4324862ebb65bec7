from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from django.core.management import BaseCommand, CommandError

from operations.backups.archive import restore_backup


class Command(BaseCommand):
    help = "Bring a backup into an empty data folder or a new database."
    requires_system_checks = ()

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("file", type=Path)

    def handle(self, file: Path, **options: Any) -> None:
        try:
            restore_backup(file)
        except OSError as error:
            raise CommandError(f"Could not restore {file}: {error.strerror}.") from error
        self.stdout.write(f"Restored {file}.")
