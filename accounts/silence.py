"""Telling people that their own phone has stopped reporting."""

from datetime import datetime, timedelta

from allauth.account.models import EmailAddress
from django.conf import settings
from django.core.mail import send_mail
from django.db import transaction
from django.db.models import Exists, F, OuterRef, Q, QuerySet
from django.template.loader import render_to_string
from django.utils import timezone
from django.utils.translation import gettext as _

from accounts.mail import is_taken
from accounts.models import Device, Pause, Person, SilenceMail

RETIRED_AFTER = timedelta(days=30)  # Of silence. By then the phone is in a drawer, and reminders only annoy.


def silent_if_before() -> datetime:
    return timezone.now() - timedelta(hours=settings.SILENT_AFTER_HOURS)


def phones() -> QuerySet[Device]:
    return Device.objects.exclude(token_digest=None)


def silent_phones() -> QuerySet[Device]:
    """Phones that used to report and have stopped, while their owners expect them to."""
    before = silent_if_before()
    expected = phones().filter(owner__is_active=True, owner__opted_in_at__lt=before)
    return expected.filter(last_report_at__range=(before - RETIRED_AFTER, before))


def unexpectedly_silent_phones() -> QuerySet[Device]:
    """The same, less those whose owners paused recording. Only the owners may learn the difference."""
    pauses = Pause.objects.filter(owner=OuterRef("owner"), start__lte=timezone.now())
    return silent_phones().exclude(Exists(pauses.filter(Q(end=None) | Q(end__gt=silent_if_before()))))


def confirmed_email_of(person: Person) -> str | None:
    confirmed = EmailAddress.objects.filter(user=person, verified=True).order_by("-primary")
    return confirmed.values_list("email", flat=True).first()


def mail_about_silence() -> None:
    if not settings.SENDS_EMAIL:
        return
    wanted = unexpectedly_silent_phones().filter(owner__email_when_silent=True).select_related("owner")
    for phone in wanted.exclude(silencemail__silent_since=F("last_report_at")):
        if phone.last_report_at and (email := confirmed_email_of(phone.owner)):
            _mail_once(phone, phone.last_report_at, email)


@transaction.atomic
def _mail_once(phone: Device, since: datetime, email: str) -> None:
    SilenceMail.objects.filter(device=phone, silent_since__lt=since).delete()
    if SilenceMail.objects.get_or_create(device=phone, defaults={"silent_since": since})[1]:
        context = {"phone": phone, "site_url": settings.SITE_URL}
        subject = settings.ACCOUNT_EMAIL_SUBJECT_PREFIX + _("Your phone has gone silent")
        text = render_to_string("accounts/silent_phone.txt", context)
        if not is_taken(lambda: send_mail(subject, text, None, [email])):
            transaction.set_rollback(True)  # So that it is tried again.
