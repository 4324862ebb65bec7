from celery import shared_task

from accounts.models import Person
from config.celery import every
from dashboard.deletion.plans import RETENTION


@every(3600)
@shared_task
def delete_expired_histories() -> None:
    for person_id in Person.objects.filter(keep_months__isnull=False, deleted_at=None).values_list("pk", flat=True):
        if not RETENTION.jobs(person_id).exists():
            RETENTION.request(person_id)
