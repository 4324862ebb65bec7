from celery import shared_task
from django.utils import timezone

from config.celery import every
from together.models import Invitation, Share


@every(20, queue="live")
@shared_task
def drop_expired() -> None:
    Invitation.objects.filter(expires_at__lte=timezone.now()).delete()
    Share.objects.filter(until__lte=timezone.now()).delete()
