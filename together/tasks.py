from celery import shared_task
from django.utils import timezone

from base.locks import lock_waits_limited
from config.celery import every
from jobs.worker import LIVE_LOCK_WAIT_MS
from together.models import Invitation, Share


@every(20, queue="live")
@shared_task
@lock_waits_limited(LIVE_LOCK_WAIT_MS)
def drop_expired() -> None:
    Invitation.objects.filter(expires_at__lte=timezone.now()).delete()
    Share.objects.filter(until__lte=timezone.now()).delete()
