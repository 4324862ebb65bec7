"""What two people must say yes to. No answer here depends on what is in either history."""

from datetime import date, timedelta

from django.db import transaction
from django.db.models import F, Q, QuerySet
from django.utils import timezone
from django.utils.crypto import salted_hmac
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy
from rest_framework.exceptions import ValidationError

from accounts.models import Person
from jobs.kinds import Run, Turns
from together.computing import kind_for
from together.links import links_of, lock, require_both_comparers
from together.models import Comparison, Disclosure, Link

FEWEST_DAYS = 28  # A total over less would come close to telling of single days.
MOST_COMPARED_DAYS = 731
USUAL_DAYS = 84
EARLIEST_DAY = date(1970, 1, 1)


def _work(run: Run) -> Turns:
    from together.comparisons.computing import run_comparison  # Loads the engine, which the pages do without.

    return run_comparison(run)


COMPARING = kind_for(Comparison, "comparison", gettext_lazy("Comparing two routines"), _work)


def comparisons_of(person: Person) -> QuerySet[Comparison]:
    """Those with a disabled account are out of reach, like its history."""
    links = links_of(person).filter(inviter__is_active=True, invitee__is_active=True)
    comparisons = Comparison.objects.filter(link__in=links)
    return comparisons.select_related("link__inviter", "link__invitee", "proposer").order_by("-pk")


def latest_day() -> date:
    return timezone.now().date() - timedelta(days=1)


@transaction.atomic
def propose(link: Link, proposer: Person, first_day: date, last_day: date, within_m: int) -> Comparison:
    """Proposing is the proposer's approval."""
    lock(link)
    require_both_comparers(link)
    if first_day < EARLIEST_DAY or last_day > latest_day():
        raise ValidationError(_("The range must begin after 1969 and end before today."))
    if not FEWEST_DAYS <= (last_day - first_day).days + 1 <= MOST_COMPARED_DAYS:
        raise ValidationError(_("The range must be from four weeks to two years long."))
    wish = {"proposer": proposer, "first_day": first_day, "last_day": last_day, "within_m": within_m}
    still_open = link.comparisons.exclude(state__in=[Comparison.State.DONE, Comparison.State.FAILED])
    if same := still_open.filter(**wish).first():
        return same
    if still_open.exists():
        raise ValidationError(_("Another comparison of you two is still open. Finish or delete it first."))
    return link.comparisons.create(**wish, state=Comparison.State.PROPOSED)


@transaction.atomic
def approve(comparison: Comparison, person: Person) -> None:
    if person.pk == comparison.proposer_id:
        raise ValidationError(_("Only the other person can approve what you proposed."))
    lock(comparison.link)
    require_both_comparers(comparison.link)
    if Comparison.objects.filter(pk=comparison.pk, state=Comparison.State.PROPOSED).update(
        state=Comparison.State.QUEUED
    ):
        Link.objects.filter(pk=comparison.link_id).update(run_count=F("run_count") + 1)
        COMPARING.restart(comparison.proposer_id, comparison.pk)


def hold_comparisons(person_id: int) -> None:
    """Those that have no result yet wait to be approved again."""
    theirs = Comparison.objects.filter(Q(link__inviter_id=person_id) | Q(link__invitee_id=person_id))
    theirs.exclude(state=Comparison.State.DONE).update(state=Comparison.State.PROPOSED, progress=0)


def receipt_for(disclosure: Disclosure) -> str:
    """Comes with the preview and must come back with the yes, so that no one agrees unseen."""
    return salted_hmac("together.preview", str(disclosure.pk), algorithm="sha256").hexdigest()


def set_agreed(disclosure: Disclosure, is_agreed: bool) -> None:
    if is_agreed:
        require_both_comparers(disclosure.comparison.link)
    Disclosure.objects.filter(pk=disclosure.pk).update(is_agreed=is_agreed)
