from celery import shared_task

from accounts.models import Person
from config.celery import every, wake


@every(3600)
@shared_task
def delete_expired_histories() -> None:
    """A task for each person, so that a fault in one history spares the others."""
    for person_id in Person.objects.filter(keep_months__isnull=False, deleted_at=None).values_list("pk", flat=True):
        wake("dashboard.tasks.delete_expired_history", person_id)


@shared_task
def delete_expired_history(person_id: int) -> None:
    from dashboard.deletion.retention import enforce_retention

    if person := Person.objects.filter(pk=person_id, deleted_at=None).first():
        enforce_retention(person)
