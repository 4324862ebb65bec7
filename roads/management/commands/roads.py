from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from django.core.management.base import BaseCommand, CommandError
from django.template.defaultfilters import filesizeformat

from roads.download import checked_url
from roads.extracts import UnusableExtract
from roads.installing import install_extract
from roads.models import MAX_NAME_LENGTH, Region
from roads.regions import name_from


class Command(BaseCommand):
    help = "Add a region from an OpenStreetMap extract, or replace the region of the same name."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("extract", metavar="FILE_OR_URL", help="an .osm.pbf file, or .osm XML")
        parser.add_argument("--name", default="", help="the region's name (default: from the file's name)")

    def handle(self, *, extract: str, name: str, **options: Any) -> None:
        is_url = "://" in extract
        try:
            name = name.strip() or (name_from(url=checked_url(extract).url) if is_url else name_from(extract))
            if len(name) > MAX_NAME_LENGTH:
                raise CommandError(f"A region's name may have {MAX_NAME_LENGTH} characters at most.")
            if Region.objects.filter(state=Region.State.RUNNING).exists():
                self.stderr.write("Waiting for the build that is under way.", style_func=str)
            verb = "Replaced" if Region.objects.installed().filter(name__iexact=name).exists() else "Added"
            self.shown = ""
            region = install_extract(extract if is_url else Path(extract), name, self.show_progress)
        except UnusableExtract as error:
            raise CommandError(error) from error
        self.stdout.write(f"{verb} {region.name} ({filesizeformat(region.size_bytes)}).")

    def show_progress(self, region: Region) -> None:
        line = f"{int(region.progress * 20) * 5:3}% {region.get_step_display()}"
        if line != self.shown:
            self.stderr.write(line, style_func=str)
            self.shown = line
