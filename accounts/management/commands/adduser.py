import json
from argparse import ArgumentParser
from typing import Any

from allauth.account.adapter import get_adapter
from django.core.exceptions import ValidationError
from django.core.management import BaseCommand, CommandError
from django.db import transaction

from accounts.credentials import create_api_token, new_password
from accounts.models import Person


class Command(BaseCommand):
    help = "Create an account, not yet opted in, and print its password and an API token."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("name")
        parser.add_argument("--admin", action="store_true", help="may manage people and see monitoring")
        parser.add_argument("--json", action="store_true", help="print JSON")

    @transaction.atomic
    def handle(self, *args: Any, **options: Any) -> str:
        password = new_password()
        person = Person.objects.create_user(_valid_name(options["name"]), password=password, is_staff=options["admin"])
        _, token = create_api_token(person, "Created with the account")
        if options["json"]:
            return json.dumps({"username": person.username, "password": password, "api_token": token})
        return f"Username:  {person.username}\nPassword:  {password}\nAPI token: {token}"


def _valid_name(name: str) -> str:
    try:
        return get_adapter().clean_username(Person._meta.get_field("username").clean(name, None))
    except ValidationError as error:
        raise CommandError(" ".join(error.messages)) from error
