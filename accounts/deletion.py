"""Deleting an account. Apps remove their files, and rows that have no foreign key, on Person's pre_delete signal."""

import logging

from django.db import OperationalError, transaction
from django.utils import timezone
from psycopg.errors import DeadlockDetected
from redis import RedisError

from accounts.administration import LastAdmin, is_last_admin
from accounts.caching import forget_person
from accounts.credentials import end_every_login
from accounts.models import Person

logger = logging.getLogger(__name__)


def delete_account(person: Person) -> None:
    """Remove a person and everything of theirs. The last admin can go only when no one else is left.

    The account closes first, in a transaction of its own. If the long part is interrupted, a sweep finishes it.
    """
    with transaction.atomic():
        if is_last_admin(person) and Person.objects.filter(deleted_at=None).exclude(pk=person.pk).exists():
            raise LastAdmin
        Person.objects.filter(pk=person.pk).update(
            deleted_at=timezone.now(), is_active=False, is_staff=False, opted_in_at=None
        )
        end_every_login(person)
    erase(person.pk)


def erase(person_id: int) -> None:
    while not _delete_rows(person_id):
        logger.info("Deleting account %d gave way to a writer, and starts again.", person_id)
    try:
        forget_person(person_id)
    except RedisError:
        logger.warning("Redis is down, so the cache entries of account %d are left to expire.", person_id)


def _delete_rows(person_id: int) -> bool:
    """Delete under a lock on the person's row.

    Every write of points or results includes a row that refers to the person. So it either commits before the lock,
    and is deleted here, or waits for the lock, and fails whole.
    """
    try:
        with transaction.atomic():
            for person in Person.objects.filter(pk=person_id).select_for_update():
                person.delete()
    except OperationalError as error:
        if isinstance(error.__cause__, DeadlockDetected):
            return False
        raise
    return True
