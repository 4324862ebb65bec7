from django.db import models

from accounts.models import Person
from base.times import DAY_MS, utc_midnight_ms
from together.models.computed import Computed
from together.models.links import Link

DISTANCES_M = (50, 100, 250, 1000)


class Comparison(Computed):
    """One run of the test that both approve. Once done, it never changes."""

    link = models.ForeignKey(Link, models.CASCADE, related_name="comparisons")
    proposer = models.ForeignKey(Person, models.CASCADE, related_name="+")
    first_day = models.DateField()
    last_day = models.DateField()
    within_m = models.PositiveIntegerField(choices=[(metres, f"{metres} m") for metres in DISTANCES_M])
    totals = models.JSONField(null=True)
    meetings = models.JSONField(null=True)  # When and where. Shown only through `agreed_meetings`.

    @property
    def span_ms(self) -> tuple[int, int]:
        """The days are UTC's, which are the same for both and tell neither where the other is."""
        return utc_midnight_ms(self.first_day), utc_midnight_ms(self.last_day) + DAY_MS

    @property
    def agreed_meetings(self) -> dict | None:
        return self.meetings if sum(disclosure.is_agreed for disclosure in self.disclosures.all()) == 2 else None


class Disclosure(models.Model):
    """What showing the meetings could reveal of one person, from their history alone, and whether they agree to it."""

    comparison = models.ForeignKey(Comparison, models.CASCADE, related_name="disclosures")
    owner = models.ForeignKey(Person, models.CASCADE, related_name="+")
    preview = models.JSONField()
    is_agreed = models.BooleanField(default=False)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["comparison", "owner"], name="one_disclosure_each")]
