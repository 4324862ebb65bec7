"""Run as a process of its own: answer the pickled calls on standard input, then print the libraries loaded."""

import pickle
import sys

from django.conf import settings


def main():
    from config.wsgi import application  # noqa: F401  Starts as the web server does.

    overrides, calls, tokens = pickle.load(sys.stdin.buffer)
    settings.DATABASES["default"]["NAME"] = overrides.pop("database")
    for name, value in overrides.items():
        setattr(settings, name, value)
    serve(calls, tokens)
    print(*{name.partition(".")[0] for name in sys.modules})


def serve(calls, tokens):
    from accounts.models import Person
    from config.celery import app
    from tests.access.calls import Caller, Rule

    app.loader.import_default_modules()  # Waking a worker may do so.
    ada, admin = (Caller(Person.objects.get(username=name)) for name in ("ada", "admin"))
    callers = {Rule.ADMIN: admin} | {rule: Caller(token=token) for rule, token in tokens.items()}
    for call in calls:
        status = callers.get(call.rule, ada).tries(call).status_code
        assert status < (500 if call.rule in (Rule.PUBLIC, Rule.SIGN_IN_SETTINGS) else 400), (status, str(call))


if __name__ == "__main__":
    main()
