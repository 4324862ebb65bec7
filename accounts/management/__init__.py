from django.core.management.base import CommandError

from accounts.models import Person


def person_named(name: str) -> Person:
    person = Person.objects.filter(username__iexact=name, deleted_at=None).first()
    if person is None:
        raise CommandError(f"There is no account named {name}.")
    return person
