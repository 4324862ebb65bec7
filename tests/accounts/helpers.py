import time
from io import StringIO

from allauth.mfa.totp.internal.auth import format_hotp_value, hotp_value
from django.core.management import call_command
from django.urls import reverse

from accounts.security_log import events_of
from tests.conftest import PASSWORD


def sign_in(client, name, password=PASSWORD, **options):
    return client.post(reverse("account_login"), {"login": name, "password": password}, **options)


def sign_up(client, name):
    return client.post(reverse("account_signup"), {"username": name, "password1": PASSWORD, "password2": PASSWORD})


def signed_in_as(client):
    return client.get(reverse("api-settings")).json().get("username")


def run(*arguments):
    output = StringIO()
    call_command(*arguments, stdout=output)
    return output.getvalue().strip()


def logged(person):
    return list(events_of(person).values_list("kind", flat=True))


def totp_code(secret):
    return format_hotp_value(hotp_value(secret, int(time.time()) // 30))
