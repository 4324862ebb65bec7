from django.db import models

from accounts.models.people import Person, Restorable


class Device(models.Model):
    """A phone that sends points, or a device that a file names (`tag` is then not null)."""

    id = models.AutoField(primary_key=True)  # Every point holds it, so four bytes.
    owner = models.ForeignKey(Person, models.CASCADE)
    name = models.CharField(max_length=100)
    software = models.CharField(max_length=30, blank=True)
    tag = models.CharField(max_length=200, null=True)
    token_digest = models.CharField(max_length=64, null=True, unique=True)
    created_at = models.DateTimeField(auto_now_add=True)
    last_report_at = models.DateTimeField(null=True)
    point_count = models.BigIntegerField(default=0)  # Kept by the writer, so that no page counts points.

    class Meta:
        constraints = [models.UniqueConstraint(fields=["owner", "software", "tag"], name="one_device_per_label")]

    @property
    def is_phone(self) -> bool:
        return self.tag is None

    @property
    def has_token(self) -> bool:
        return self.token_digest is not None


class Pause(Restorable):
    """Points timed within a pause are dropped, whenever they arrive."""

    owner = models.ForeignKey(Person, models.CASCADE)
    start = models.DateTimeField()
    end = models.DateTimeField(null=True)


class SilenceMail(models.Model):
    """The silence that a phone's owner was last mailed about, so that each gets one mail."""

    device = models.OneToOneField(Device, models.CASCADE, primary_key=True)
    silent_since = models.DateTimeField()
