from argparse import ArgumentParser
from typing import Any

from allauth.mfa.models import Authenticator
from django.core.management import BaseCommand
from django.db import transaction

from accounts.credentials import end_every_login, new_password
from accounts.management import person_named
from accounts.security_log import Kind, record


class Command(BaseCommand):
    help = "Give an account a new password, print it, and end the account's logins. The owner's security log shows it."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("name")
        parser.add_argument("--two-factor", action="store_true", help="also remove two-factor sign-in")

    @transaction.atomic
    def handle(self, *args: Any, **options: Any) -> str:
        person = person_named(options["name"])
        password = new_password()
        person.set_password(password)
        person.save(update_fields=["password"])
        end_every_login(person)
        authenticators = Authenticator.objects.filter(user=person)
        if options["two_factor"] and authenticators.exists():
            authenticators.delete()
            record(person, Kind.TWO_FACTOR_OFF_FROM_SHELL)
        return password
