"""Deleting an account, and this app's own share of what is held."""

import logging

from allauth.account.models import EmailAddress, EmailConfirmation
from allauth.mfa.models import Authenticator
from allauth.socialaccount.models import SocialAccount, SocialToken
from allauth.usersessions.models import UserSession
from django.contrib.sessions.models import Session
from django.db import OperationalError
from django.utils import timezone
from psycopg.errors import DeadlockDetected
from redis import RedisError

from accounts import holdings, models
from accounts.administration import LastAdmin, is_last_admin
from accounts.caching import forget_person
from accounts.credentials import end_every_login
from accounts.holdings import Busy, Holding, Selection
from accounts.models import Person

logger = logging.getLogger(__name__)

ACCOUNT = Holding(
    account=[
        *(Person, Person.groups.through, Person.user_permissions.through),
        *(models.ApiToken, models.Invitation, models.SecurityEvent, models.SignInLink),
        *(models.Device, models.Pause, models.RestoredPreference, models.SilenceMail),
        *(Authenticator, EmailAddress, EmailConfirmation, Session, SocialAccount, SocialToken, UserSession),
    ]
)


def delete_account(person: Person) -> bool:
    """Remove a person and everything of theirs. The last admin can go only when no one else is left.

    The account closes first, in a transaction of its own. Tells whether the rest is done; if not, a sweep finishes it.
    """
    with holdings.limited_waits():
        if is_last_admin(person) and Person.objects.filter(deleted_at=None).exclude(pk=person.pk).exists():
            raise LastAdmin
        Person.objects.filter(pk=person.pk).update(
            deleted_at=timezone.now(), is_active=False, is_staff=False, opted_in_at=None
        )
        end_every_login(person)
    return erase(person.pk)


def erase(person_id: int) -> bool:
    try:
        while not _delete_rows(person_id):
            logger.info("Deleting account %d gave way to a writer, and starts again.", person_id)
        forget_person(person_id)
    except Busy:
        return False
    except RedisError:
        logger.warning("Redis is down, so the cache entries of account %d are left to expire.", person_id)
    return True


def _delete_rows(person_id: int) -> bool:
    """Delete under a lock on the person's row.

    Every write of points or results includes a row that refers to the person. So it either commits before the lock,
    and is deleted here, or waits for the lock, and fails whole.
    """
    try:
        with holdings.locked(person_id):
            for person in Person.objects.filter(pk=person_id).select_for_update():
                holdings.forget(Selection(person_id, with_account=True))
                person.delete()
    except OperationalError as error:
        if isinstance(error.__cause__, DeadlockDetected):
            return False
        raise
    return True
