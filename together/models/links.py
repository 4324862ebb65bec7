from django.db import models
from django.db.models.functions import Greatest, Least

from accounts.models import Person


class Invitation(models.Model):
    """A secret address that makes a link, once. It names no invitee, so it cannot tell who has an account."""

    owner = models.ForeignKey(Person, models.CASCADE, related_name="+")
    digest = models.CharField(max_length=64, unique=True)
    expires_at = models.DateTimeField()
    link = models.ForeignKey("Link", models.CASCADE, null=True)  # Once used. Accepting again then gives the same link.


class Link(models.Model):
    """By itself it reveals only the two names. All else that the two share hangs from it, and goes with it."""

    inviter = models.ForeignKey(Person, models.CASCADE, related_name="+")
    invitee = models.ForeignKey(Person, models.CASCADE, related_name="+")
    created_at = models.DateTimeField(auto_now_add=True)
    comparers = models.ManyToManyField(Person, related_name="+")  # Those of the two who allow comparisons.
    run_count = models.PositiveIntegerField(default=0)  # Deleted ones too: what was learnt is not forgotten.

    class Meta:
        constraints = [
            models.UniqueConstraint(Least("inviter", "invitee"), Greatest("inviter", "invitee"), name="one_link_a_pair")
        ]

    def friend_of(self, person: Person) -> Person:
        return self.invitee if person.pk == self.inviter_id else self.inviter


class Share(models.Model):
    """The owner lets the viewer see where they are. The row holds all that the viewer can ever get, and no more."""

    link = models.ForeignKey(Link, models.CASCADE, related_name="shares")
    owner = models.ForeignKey(Person, models.CASCADE, related_name="+")
    viewer = models.ForeignKey(Person, models.CASCADE, related_name="+")
    is_exact = models.BooleanField()
    until = models.DateTimeField(null=True)
    since = models.DateTimeField(null=True)  # No earlier point is shown. Null during a pause.

    seen_at = models.DateTimeField(null=True)
    lat = models.FloatField(null=True)
    lon = models.FloatField(null=True)
    accuracy_m = models.FloatField(null=True)
    town = models.TextField(blank=True)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["link", "owner"], name="one_share_each_way")]

    @property
    def is_paused(self) -> bool:
        return self.since is None
