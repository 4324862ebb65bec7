"""Ready-made links, comparisons, shares and studies, for the demo. Each takes the steps that people would."""

from datetime import date, timedelta

from django.core.files.base import ContentFile
from django.db import transaction
from django.utils import timezone

from accounts.models import Person
from analysis.core.relate.terms import DEFAULT_WITHIN_M
from analysis.models import LastSeen
from jobs.tasks import work_in_place
from together import links
from together.comparisons import agreeing
from together.models import Comparison, Link, Share, Study
from together.shares import follow_owner, start_sharing
from together.studies.actions import submit


def link(inviter: Person, invitee: Person) -> Link:
    return links.accept(invitee, links.invite(inviter)[1])


def proposal(link: Link, proposer: Person, days: int = agreeing.USUAL_DAYS, last_day: date | None = None) -> Comparison:
    for person in (link.inviter, link.invitee):
        links.allow_comparisons(link, person, True)
    last_day = last_day or agreeing.latest_day()
    return agreeing.propose(link, proposer, last_day - timedelta(days - 1), last_day, DEFAULT_WITHIN_M)


def comparison(
    link: Link, days: int = agreeing.USUAL_DAYS, last_day: date | None = None, *, with_meetings: bool = False
) -> Comparison:
    """Finished on return, provided that both histories have been analysed."""
    run = proposal(link, link.inviter, days, last_day)
    agreeing.approve(run, link.invitee)
    work_in_place()
    for disclosure in run.disclosures.all():
        agreeing.set_agreed(disclosure, with_meetings)
    run.refresh_from_db()
    return run


@transaction.atomic
def share(link: Link, owner: Person, *, is_exact: bool = False, duration: str = "week") -> Share:
    """As if begun an hour ago, so it shows a position if the owner's phone has sent one since."""
    row = start_sharing(link, owner, is_exact, duration)
    Share.objects.filter(pk=row.pk).update(since=timezone.now() - timedelta(hours=1))
    follow_owner(owner.pk, LastSeen.objects.filter(owner=owner).first())
    row.refresh_from_db()
    return row


def study(owner: Person, csv_text: str, name: str, **options: object) -> Study:
    row = submit(owner, ContentFile(csv_text.encode(), name), **options)
    work_in_place()
    row.refresh_from_db()
    return row
