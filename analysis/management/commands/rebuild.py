from argparse import ArgumentParser
from typing import Any

from django.core.management.base import BaseCommand

from accounts.management import person_named
from analysis.rebuild import rebuild


class Command(BaseCommand):
    help = "Drop a person's visits, trips and places, and have the workers make them again. Corrections are kept."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("name")

    def handle(self, *args: Any, name: str, **options: Any) -> None:
        rebuild(person_named(name).pk)
        self.stdout.write("The workers will rebuild this history, the most recent days first.")
