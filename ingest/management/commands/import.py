from argparse import ArgumentParser
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path
from typing import IO, Any

from django.core.files import File
from django.core.management import BaseCommand, CommandError

from accounts.management import person_named
from accounts.models import Person
from base.text import storable
from ingest import traffic
from ingest.archive.records import MANIFEST
from ingest.imports.actions import IMPORTING, submit, submit_together, zone_names
from ingest.models import Import
from jobs.worker import do_now


class Command(BaseCommand):
    help = "Import location files into someone's account."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("name", metavar="NAME")
        parser.add_argument("files", metavar="FILE", nargs="+", type=Path, help="or a folder, which is one import")
        parser.add_argument("--time-zone", default="", help="for times that name none, such as Europe/Paris")

    def handle(self, name: str, files: list[Path], time_zone: str, **options: Any) -> None:
        person = _person_who_opted_in(name)
        if time_zone and time_zone not in zone_names():
            raise CommandError(f"{time_zone} is not the name of a time zone, such as Europe/Paris.")
        if missing := [str(path) for path in files if not (path.is_file() or path.is_dir())]:
            raise CommandError(f"Not a file: {', '.join(missing)}")
        groups: dict[Path, list[Path]] = {}
        for path in files:  # Those named along with an archive's manifest, as by `archive/*`, are that archive.
            is_member = path.is_file() and path.with_name(MANIFEST) in files
            groups.setdefault(path.parent if is_member else path, []).extend([path, *path.rglob("*")])
        rows = [self.run(_submit(person, path, members, time_zone)) for path, members in groups.items()]
        unfinished = sum(row.state != Import.State.DONE for row in rows)
        traffic.flush()
        if unfinished:
            raise CommandError(f"{unfinished} of {len(rows)} files could not be imported.")

    def run(self, row: Import) -> Import:
        """Do the work here, unless a worker has got to it first."""
        try:
            with closing(do_now(IMPORTING.jobs(row.owner_id).filter(subject=row.pk))) as rounds:
                for _ in rounds:
                    self.follow(row)
        except KeyboardInterrupt:
            self.stderr.write(f"{row.file_name}: the server will finish it, unless you cancel it on the Imports page.")
            raise
        self.follow(row)
        self.stdout.write(f"{row.file_name}: {_outcome(row)} {row.message}".rstrip())
        return row

    def follow(self, row: Import) -> Import:
        tenths = int(row.progress * 10)
        row.refresh_from_db()
        if row.is_active and tenths < int(row.progress * 10) and row.batches_done > 1:
            self.stderr.write(f"{row.file_name}: {row.progress:.0%}", style_func=str)
        return row


def _person_who_opted_in(name: str) -> Person:
    person = person_named(name)
    if not person.has_opted_in:
        raise CommandError(f"{name} has not opted in to location history. They can do so after signing in.")
    return person


def _submit(person: Person, path: Path, members: list[Path], time_zone: str) -> Import:
    try:
        if path.is_dir():
            return submit_together(person.pk, _opened(path, members), path.resolve().name, time_zone)
        with path.open("rb") as stream:
            return submit(person.pk, File(stream), path.name, time_zone)
    except OSError as error:
        raise CommandError(f"{path}: {error.strerror}.") from None


def _opened(folder: Path, members: list[Path]) -> Iterator[tuple[str, IO[bytes]]]:
    for path in sorted(filter(Path.is_file, set(members))):
        with path.open("rb") as stream:
            yield storable(str(path.relative_to(folder))), stream


def _outcome(row: Import) -> str:
    if row.state != Import.State.DONE:
        return f"{row.state}."
    reasons = ", ".join(f"{reason}: {count}" for reason, count in row.skipped_by_reason.items())
    counts = f"{row.added} added, {row.duplicates} already known, {row.skipped} skipped"
    dates = f", from {row.first.isoformat()} to {row.last.isoformat()}" if row.first and row.last else ""
    return f"{counts}{f' ({reasons})' if reasons else ''}{dates}."
