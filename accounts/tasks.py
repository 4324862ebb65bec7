from celery import shared_task
from django.contrib.sessions.backends.db import SessionStore
from django.utils import timezone

from accounts.deletion import erase
from accounts.models import Invitation, Person, SignInLink
from accounts.silence import mail_about_silence
from config.celery import every


@every(600)
@shared_task
def tidy_up() -> None:
    """Finish interrupted deletions, and drop what has expired."""
    for person_id in Person.objects.exclude(deleted_at=None).values_list("pk", flat=True):
        erase(person_id)
    Invitation.objects.filter(expires_at__lt=timezone.now()).delete()
    SignInLink.objects.filter(expires_at__lt=timezone.now()).delete()
    SessionStore.clear_expired()


@every(900)
@shared_task
def report_silent_phones() -> None:
    mail_about_silence()
