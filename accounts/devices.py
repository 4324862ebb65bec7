"""Phones, their tokens, and pausing. A device's token can send points and read no history."""

from datetime import datetime

from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone
from django.utils.translation import gettext as _
from rest_framework.exceptions import ValidationError

from accounts.credentials import digest_of, new_token
from accounts.models import Device, Pause, Person

MAX_PHONES = 100


def phones_of(person: Person) -> QuerySet[Device]:
    return Device.objects.filter(owner=person, tag=None).order_by("pk")


def add_phone(person: Person, name: str) -> tuple[Device, str]:
    if phones_of(person).count() >= MAX_PHONES:
        raise ValidationError(_("An account can have %(count)d devices. Remove one first.") % {"count": MAX_PHONES})
    token = new_token()
    return Device.objects.create(owner=person, name=name, token_digest=digest_of(token)), token


def replace_token(phone: Device) -> str:
    token = new_token()
    phone.token_digest = digest_of(token)
    phone.save(update_fields=["token_digest"])
    return token


def revoke_token(phone: Device) -> None:
    phone.token_digest = None
    phone.save(update_fields=["token_digest"])


def paused_since(person: Person) -> datetime | None:
    return Pause.objects.filter(owner=person, end=None).values_list("start", flat=True).first()


@transaction.atomic
def set_paused(person: Person, is_paused: bool) -> None:
    Person.objects.select_for_update(no_key=True).get(pk=person.pk)  # One open pause, and no write under way.
    now = timezone.now().replace(microsecond=0)  # Most apps time their points to the second.
    if not is_paused:
        Pause.objects.filter(owner=person, end=None).update(end=now)
    elif paused_since(person) is None:
        Pause.objects.create(owner=person, start=now)
