from typing import Any

from django.core.management.base import BaseCommand

from analysis.warm_up import warm_up


class Command(BaseCommand):
    help = "Compile the analysis and build its tables ahead of their first use. Needs no database."
    requires_system_checks = ()

    def handle(self, *args: Any, **options: Any) -> None:
        warm_up()
