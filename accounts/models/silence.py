from django.db import models

from accounts.models.devices import Device


class SilenceMail(models.Model):
    """The silence that a phone's owner was last mailed about, so that each gets one mail."""

    device = models.OneToOneField(Device, models.CASCADE, primary_key=True)
    silent_since = models.DateTimeField()
