"""The links of the navigation, in the order shown."""

from typing import Any, NamedTuple

from django.http import HttpRequest
from django.urls import reverse
from django.utils.translation import gettext
from django.utils.translation import gettext_noop as _

# URL name, label and icon. A phone's tab bar has room for EVERYDAY alone.
EVERYDAY = [
    ("map", _("Map"), "map"),
    ("day", _("Day"), "calendar-days"),
    ("overview", _("Overview"), "chart-pie"),
    ("places", _("Places"), "map-pin"),
]
OCCASIONAL = [
    ("history", _("All history"), "flame"),
    ("travel", _("Travel"), "luggage"),
    ("commutes", _("Commutes"), "route"),
    ("flights", _("Flights"), "plane"),
    ("together", _("Together"), "users"),
]
PERSONAL = [
    ("imports", _("Imports"), "upload"),
    ("devices", _("Devices"), "smartphone"),
    ("corrections", _("Corrections"), "pencil"),
    ("studies", _("Studies"), "paw-print"),
    ("data", _("Export and delete"), "download"),
    ("settings", _("Settings"), "settings"),
]
ADMIN = [
    ("monitoring", _("Monitoring"), "activity"),
    ("people", _("People"), "user-cog"),
    ("regions", _("Road regions"), "map-plus"),
]


class MenuItem(NamedTuple):
    url: str
    label: str
    icon: str
    is_current: bool


def links_for(request: HttpRequest) -> dict[str, Any]:
    personal = _links(PERSONAL, request.path)
    admin = _links(ADMIN, request.path) if request.user.is_staff else []
    return {
        "everyday": _links(EVERYDAY, request.path),
        "occasional": _links(OCCASIONAL, request.path),
        "personal": personal,
        "admin": admin,
        "is_in_menu": any(link.is_current for link in personal + admin),
    }


def _links(entries: list[tuple[str, str, str]], path: str) -> list[MenuItem]:
    links = []
    for name, label, icon in entries:
        url = reverse(name)
        links.append(MenuItem(url, gettext(label), icon, path == url or (url != "/" and path.startswith(url))))
    return links
