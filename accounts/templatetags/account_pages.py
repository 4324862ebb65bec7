import re
from datetime import datetime
from typing import Any

from django import template
from django.conf import settings
from django.urls import reverse
from django.utils import timezone
from django.utils.html import format_html
from django.utils.timesince import timesince
from django.utils.translation import get_language
from django.utils.translation import gettext as _

from accounts.access import person_of
from accounts.invitations import held_invitation
from accounts.silence import unexpectedly_silent_phones

register = template.Library()

# The first match wins: most browsers also claim to be the ones after them.
BROWSERS = {"Edg": "Edge", "OPR/": "Opera", "Firefox/": "Firefox", "Chrome/": "Chrome", "Safari/": "Safari"}
SYSTEMS = {
    "Android": "Android",
    "iPhone": "iPhone",
    "iPad": "iPad",
    "Windows": "Windows",
    "Mac OS": "macOS",
    "Linux": "Linux",
}


@register.simple_tag
def instance() -> dict[str, Any]:
    """How this server is set up, as far as pages need to say so."""
    return {
        "sends_email": settings.SENDS_EMAIL,
        "signup": settings.SIGNUP,
        "silent_after_hours": settings.SILENT_AFTER_HOURS,
    }


@register.simple_tag(takes_context=True)
def is_first_admin(context: template.RequestContext) -> bool:
    invitation = held_invitation(context.request)
    return invitation is not None and invitation.invited_by is None


@register.inclusion_tag("accounts/settings_tabs.html", takes_context=True)
def settings_tabs(context: template.RequestContext) -> dict[str, Any]:
    has_password = context.request.user.has_usable_password()  # type: ignore[union-attr]
    entries = [
        ("settings", _("Preferences"), "sliders-horizontal"),
        ("map-settings", _("Maps"), "map"),
        ("account_change_password" if has_password else "account_set_password", _("Password"), "lock"),
        ("account_email", _("E-mail"), "mail"),
        ("mfa_index", _("Two-factor"), "shield-check"),
        ("socialaccount_connections", _("Single sign-on"), "log-in"),
        ("logins", _("Logins"), "monitor-smartphone"),
        ("tokens", _("API tokens"), "key-round"),
        ("security-log", _("Security log"), "scroll-text"),
    ]
    has_provider = getattr(settings, "SOCIALACCOUNT_PROVIDERS", None)
    links = [
        {"url": reverse(name), "label": label, "icon": icon}
        for name, label, icon in entries
        if has_provider or name != "socialaccount_connections"
    ]
    current = [link for link in links if context.request.path.startswith(link["url"])]
    return {"links": links, "current": current[-1] if current else None}


@register.filter(is_safe=True)
def sentence_case(text: str) -> str:
    """allauth capitalises every word of its English headings, labels and buttons, and nothing else here does."""
    if not (get_language() or "").startswith("en"):
        return text
    return re.sub(r"(?<=\w[ -])[A-Z](?=[a-z])", lambda letter: letter[0].lower(), str(text))


@register.filter
def browser_name(user_agent: str) -> str:
    browser = next((name for mark, name in BROWSERS.items() if mark in user_agent), None)
    system = next((name for mark, name in SYSTEMS.items() if mark in user_agent), None)
    if browser and system:
        return _("%(browser)s on %(system)s") % {"browser": browser, "system": system}
    return user_agent.partition(" ")[0] or _("Unknown program")


@register.filter
def ago(moment: datetime | None) -> str:
    """In its largest unit, which needs no time zone. The exact time is the tooltip."""
    if moment is None:
        return _("never")
    is_recent = (timezone.now() - moment).total_seconds() < 60
    text = _("just now") if is_recent else _("%s ago") % timesince(moment, depth=1)
    exact = moment.isoformat(" ", "seconds")
    return format_html('<time datetime="{0}" title="{0}">{1}</time>', exact, text)


@register.inclusion_tag("accounts/silent_phones_banner.html", takes_context=True)
def silent_phones_banner(context: template.RequestContext) -> dict[str, Any]:
    return {"phones": unexpectedly_silent_phones().filter(owner=person_of(context.request)).order_by("name")}
