from typing import Any

from django.core.management import BaseCommand

from accounts.invitations import setup_link


class Command(BaseCommand):
    help = "Print a one-time link that creates the first admin. Prints nothing once there is one."

    def handle(self, *args: Any, **options: Any) -> str | None:
        return setup_link()
