"""All that an admin can do to an account. None of it opens one."""

from allauth.mfa.models import Authenticator
from django.db import transaction
from django.db.models import Exists, OuterRef, QuerySet
from django.db.models.functions import Lower
from django.utils.translation import gettext_lazy as _
from rest_framework.exceptions import ValidationError

from accounts.credentials import end_every_login
from accounts.models import Person
from accounts.security_log import Kind, record_by_admin


class LastAdmin(ValidationError):
    sentence = _("This is the only admin. Make someone else an admin first.")
    default_detail = {"detail": sentence}


def everyone() -> QuerySet[Person]:
    two_factor = Exists(Authenticator.objects.filter(user=OuterRef("pk")))
    return Person.objects.filter(deleted_at=None).annotate(has_two_factor=two_factor).order_by(Lower("username"))


def is_last_admin(person: Person) -> bool:
    """Call this in a transaction. It locks the admins, so that two cannot remove each other at once."""
    admins = Person.objects.filter(is_staff=True, is_active=True).order_by("pk").select_for_update(no_key=True)
    return [admin.pk for admin in admins] == [person.pk]


@transaction.atomic
def change_account(person: Person, *, is_active: bool, is_admin: bool) -> None:
    if not (is_active and is_admin) and is_last_admin(person):
        raise LastAdmin
    if is_active != person.is_active:
        record_by_admin(person, Kind.ENABLED if is_active else Kind.DISABLED)
    if is_admin != person.is_staff:
        record_by_admin(person, Kind.MADE_ADMIN if is_admin else Kind.NO_LONGER_ADMIN)
    person.is_active, person.is_staff = is_active, is_admin
    person.save(update_fields=["is_active", "is_staff"])
    if not is_active:
        end_every_login(person)
