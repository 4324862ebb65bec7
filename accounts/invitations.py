"""Links that work once. Their keys go in the query string, which Django never logs."""

from datetime import timedelta

from django.conf import settings
from django.db.models import Exists, Q, QuerySet
from django.http import HttpRequest
from django.urls import reverse
from django.utils import timezone

from accounts.credentials import digest_of, new_token
from accounts.models import Invitation, Person, SignInLink

INVITATION_LIFETIME = timedelta(days=7)
SIGN_IN_LINK_LIFETIME = timedelta(days=1)
_SESSION_KEY = "invitation"


def invite(invited_by: Person | None, *, note: str = "", is_admin: bool = False) -> tuple[Invitation, str]:
    """Return a new invitation and its path, which cannot be recovered later."""
    key = new_token()
    invitation = Invitation.objects.create(
        digest=digest_of(key),
        invited_by=invited_by,
        note=note,
        is_admin=is_admin,
        expires_at=timezone.now() + INVITATION_LIFETIME,
    )
    return invitation, reverse("join", query={"key": key})


def link_for_others(request: HttpRequest, path: str) -> str:
    """At the public address: whoever invites may be using one that works only on the server itself."""
    return settings.PUBLIC_URL + path if settings.PUBLIC_URL else request.build_absolute_uri(path)


def setup_link() -> str | None:
    """A link that creates the first admin, unless there is one."""
    if Person.objects.filter(is_staff=True).exists():
        return None
    _, path = invite(None, is_admin=True)
    return settings.SITE_URL + path


def open_invitations() -> QuerySet[Invitation]:
    by_an_admin = Q(invited_by__is_staff=True, invited_by__is_active=True)
    for_setup = Q(invited_by=None) & ~Exists(Person.objects.filter(is_staff=True))
    invitations = Invitation.objects.filter(by_an_admin | for_setup, expires_at__gt=timezone.now())
    return invitations.select_related("invited_by").order_by("-expires_at")


def hold_invitation(request: HttpRequest, key: str) -> bool:
    """Keep a valid invitation with this browser, so that it outlasts a trip to a sign-in provider."""
    is_valid = open_invitations().filter(digest=digest_of(key)).exists()
    if is_valid:
        request.session[_SESSION_KEY] = digest_of(key)
    return is_valid


def held_invitation(request: HttpRequest) -> Invitation | None:
    return open_invitations().filter(digest=request.session.get(_SESSION_KEY, "")).first()


def spend_invitation(request: HttpRequest) -> Invitation | None:
    """Use up the invitation that this browser holds. Of two that race, one gets it."""
    invitation = held_invitation(request)
    if invitation is None:
        return None
    spent = Q(pk=invitation.pk) if invitation.invited_by_id else Q(invited_by=None)
    count, _ = Invitation.objects.filter(spent).delete()
    return invitation if count else None


def sign_in_link(person: Person) -> str:
    """A link that stands in for the password, once. No page or API call makes one."""
    key = new_token()
    SignInLink.objects.create(owner=person, digest=digest_of(key), expires_at=timezone.now() + SIGN_IN_LINK_LIFETIME)
    return settings.SITE_URL + reverse("sign-in-link", query={"key": key})


def spend_sign_in_link(key: str) -> Person | None:
    links = SignInLink.objects.filter(digest=digest_of(key), expires_at__gt=timezone.now())
    link = links.select_related("owner").first()
    count, _ = links.delete()
    return link.owner if link and count else None
