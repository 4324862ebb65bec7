from argparse import ArgumentParser
from typing import Any

from django.core.management.base import BaseCommand, CommandError

from accounts.models import Person
from analysis.rebuild import rebuild


class Command(BaseCommand):
    help = "Drop a person's visits, trips and places, and have the workers make them again. Corrections are kept."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("name")

    def handle(self, *args: Any, name: str, **options: Any) -> None:
        person = Person.objects.filter(username__iexact=name).first()
        if person is None:
            raise CommandError(f"There is no account named {name}.")
        rebuild(person.pk)
        self.stdout.write("The workers will rebuild this history, the most recent days first.")
