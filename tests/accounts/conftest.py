import runpy

import pytest
from allauth.account.models import EmailAddress
from django.test import Client

from tests.accounts.helpers import sign_in


@pytest.fixture
def sends_email(settings):
    settings.SENDS_EMAIL = True
    settings.SITE_URL = "https://sojourn.example.org"
    settings.ACCOUNT_EMAIL_VERIFICATION = "optional"


@pytest.fixture
def adas_email(ada, sends_email):
    return EmailAddress.objects.create(user=ada, email="ada@example.org", verified=True, primary=True)


@pytest.fixture
def adas_browser(ada):
    """Signed in through the form, as a real browser is."""
    client = Client()
    sign_in(client, "ada")
    return client


@pytest.fixture
def settings_with(settings, monkeypatch):
    """Apply the security and sign-in settings that these SOJOURN_ variables lead to."""

    def apply(**variables):
        for name, value in variables.items():
            monkeypatch.setenv(f"SOJOURN_{name}", value)
        for module in ("security", "auth"):
            values = runpy.run_path(settings.BASE_DIR / f"config/settings/{module}.py")
            monkeypatch.setattr("config.settings.security.PUBLIC_URL", values["PUBLIC_URL"])
            for name in filter(str.isupper, values):
                if getattr(settings, name, None) != values[name]:
                    setattr(settings, name, values[name])

    return apply
