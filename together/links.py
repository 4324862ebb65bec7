"""Making a link, reaching one, and allowing comparisons on it."""

from datetime import timedelta

from django.db import transaction
from django.db.models import Q, QuerySet
from django.shortcuts import get_object_or_404
from django.utils import timezone
from django.utils.translation import gettext as _
from rest_framework.exceptions import PermissionDenied, ValidationError

from accounts.access import StoresOnlyAfterOptIn
from accounts.credentials import digest_of, new_token
from accounts.models import Person
from together.models import Invitation, Link

INVITATION_LIFETIME = timedelta(days=7)
MOST_INVITATIONS = 20


def links_of(person: Person) -> QuerySet[Link]:
    """The only way to a link. It stays within reach while the friend is disabled, so that it can still be ended."""
    mine = Q(inviter=person, invitee__deleted_at=None) | Q(invitee=person, inviter__deleted_at=None)
    return Link.objects.filter(mine).select_related("inviter", "invitee").order_by("pk")


def open_invitations() -> QuerySet[Invitation]:
    return Invitation.objects.filter(expires_at__gt=timezone.now(), owner__is_active=True, link=None).order_by("pk")


def invite(person: Person) -> tuple[Invitation, str]:
    if open_invitations().filter(owner=person).count() >= MOST_INVITATIONS:
        raise ValidationError(_("You have %(count)d open invitations. Withdraw one.") % {"count": MOST_INVITATIONS})
    token = new_token()
    expires_at = timezone.now() + INVITATION_LIFETIME
    return Invitation.objects.create(owner=person, digest=digest_of(token), expires_at=expires_at), token


@transaction.atomic
def accept(person: Person, token: str) -> Link:
    invitation = open_invitations().filter(digest=digest_of(token)).select_for_update(of=["self"]).first()
    if invitation is None:
        if link := links_of(person).filter(invitation__digest=digest_of(token)).first():
            return link
        raise ValidationError(_("This invitation has been used, has expired or was withdrawn."))
    if invitation.owner == person:
        raise ValidationError(_("This is your own invitation. Send it to the other person."))
    both = [person, invitation.owner]
    either_way = Link.objects.filter(inviter__in=both, invitee__in=both)
    invitation.link = link = either_way.get_or_create(defaults={"inviter": invitation.owner, "invitee": person})[0]
    invitation.save()
    return link


def lock(link: Link) -> None:
    """Take turns with whatever else changes a link. It is a 404 if the other has just ended it."""
    get_object_or_404(Link.objects.select_for_update(no_key=True), pk=link.pk)


def require_opt_in(person: Person) -> None:
    if not person.has_opted_in:
        raise PermissionDenied(StoresOnlyAfterOptIn.message)


def comparers_of(link: Link) -> QuerySet[Person]:
    """Those of the two whose permission counts just now."""
    return link.comparers.filter(is_active=True, opted_in_at__isnull=False)


def require_both_comparers(link: Link) -> None:
    if comparers_of(link).count() < 2:
        raise ValidationError(_("Both of you must allow comparisons, and have location history on."))


@transaction.atomic
def allow_comparisons(link: Link, person: Person, is_allowed: bool) -> None:
    """Withdrawing the permission removes every result, for both."""
    lock(link)
    if is_allowed:
        require_opt_in(person)
        link.comparers.add(person)
    else:
        link.comparers.remove(person)
        link.comparisons.all().delete()
