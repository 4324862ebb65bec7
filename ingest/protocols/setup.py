"""What to scan or type into each app."""

import base64
import ipaddress
import json
from dataclasses import dataclass
from typing import NamedTuple
from urllib.parse import quote, urlencode, urlsplit

import segno
from django.conf import settings
from django.http import HttpRequest
from django.urls import reverse
from django.utils.text import slugify
from django.utils.translation import gettext as _

from accounts.models import Device

UNKNOWN_ADDRESS = "http://SERVER-ADDRESS"
OSMAND_QUERY = "lat={0}&lon={1}&timestamp={2}&hdop={3}&altitude={4}&speed={5}&batt={11}"
GPSLOGGER_QUERY = "lat=%LAT&lon=%LON&timestamp=%TIMESTAMP&acc=%ACC&alt=%ALT&spd=%SPD&batt=%BATT&prov=%PROV"
OWNTRACKS_HTTP_MODE = 3


class Value(NamedTuple):
    label: str
    text: str


@dataclass(slots=True)
class AppSetup:
    app: str
    platforms: str
    instructions: str
    values: list[Value]
    qr_text: str | None = None
    link: str | None = None  # Opens the app, for someone reading the page on the phone itself.

    @property
    def qr_image(self) -> str | None:
        if self.qr_text is None:
            return None
        return segno.make_qr(self.qr_text, error="l").svg_data_uri(light="#fff", omitsize=True)


def app_setups(phone: Device, token: str, address: str | None) -> list[AppSetup]:
    """Without an address that a phone can reach there are values to adapt, but nothing to scan."""
    name = slugify(phone.name)[:30] or "phone"
    user = slugify(phone.owner.username) or "me"  # iOS sends only ASCII.

    def url(protocol: str, *path_token: str) -> str:
        return (address or UNKNOWN_ADDRESS) + reverse(f"ingest-{protocol}", args=path_token)

    setups = [
        _owntracks(url("owntracks"), token, user, name),
        _overland(url("overland"), token, name),
        _traccar(url("traccar", token), name),
        _osmand(url("osmand", token)),
        _gpslogger(url("gpslogger", token)),
        _own_program(url("batch"), token),
    ]
    for setup in setups if address is None else []:
        setup.qr_text = setup.link = None
    return setups


def _owntracks(url: str, token: str, user: str, name: str) -> AppSetup:
    account = {"auth": True, "username": user, "password": token, "deviceId": name, "tid": user[:2]}
    configuration = json.dumps({"_type": "configuration", "mode": OWNTRACKS_HTTP_MODE, "url": url, **account})
    link = f"owntracks:///config?inline={quote(base64.b64encode(configuration.encode()), safe='')}"
    instructions = _(
        "Allow external configuration in the app's settings, then scan the code with the camera. "
        "Or choose HTTP mode, turn authentication on and type these values. Leave encryption off."
    )
    values = [Value(_("URL"), url), Value(_("User name"), user), Value(_("Password"), token)]
    return AppSetup("OwnTracks", "Android, iOS", instructions, values, link, link)


def _overland(url: str, token: str, name: str) -> AppSetup:
    link = f"overland://setup?{urlencode({'url': url, 'token': token, 'device_id': name})}"
    instructions = _(
        "Scan the code with the camera, or type these values in the app's settings. "
        "Do not choose the logging mode named Owntracks."
    )
    values = [Value(_("Receiver endpoint"), url), Value(_("Access token"), token)]
    return AppSetup("Overland", "iOS", instructions, values, link, link)


def _traccar(url: str, name: str) -> AppSetup:
    link = f"org.traccar.client://config?{urlencode({'url': url, 'id': name})}"
    instructions = _("Scan the code from the app's settings, or type the address. Any device identifier will do.")
    return AppSetup(
        "Traccar Client", "Android, iOS", instructions, [Value(_("Server URL"), url)], f"{url}?id={name}", link
    )


def _osmand(url: str) -> AppSetup:
    template = f"{url}?{OSMAND_QUERY}"
    instructions = _(
        "In the Trip recording plugin, turn on Online tracking and paste this address. The code holds the same text, "
        "to copy on the phone. OsmAnd sends only while it records a track."
    )
    return AppSetup("OsmAnd", "Android", instructions, [Value(_("Web address"), template)], template)


def _gpslogger(url: str) -> AppSetup:
    template = f"{url}?{GPSLOGGER_QUERY}"
    instructions = _(
        "Turn on Log to custom URL and paste this address. The code holds the same text, to copy on the phone."
    )
    return AppSetup("GPSLogger", "Android", instructions, [Value(_("URL"), template)], template)


def _own_program(url: str, token: str) -> AppSetup:
    instructions = _('POST JSON of the form {"points": [{"time": "2031-03-04T05:06:07Z", "lat": 12.3, "lon": 45.6}]}.')
    values = [Value(_("URL"), url), Value(_("Header"), f"Authorization: Bearer {token}")]
    return AppSetup(_("Your own program"), "HTTP", instructions, values)


def phone_address(request: HttpRequest) -> str | None:
    """The first known address that means something on another machine, or None."""
    listening = settings.SITE_URL if not _means_this_machine(settings.LISTEN_HOST) else ""
    candidates = [settings.PUBLIC_URL, f"{request.scheme}://{request.get_host()}", listening]
    return next((url for url in candidates if url and not _means_this_machine(urlsplit(url).hostname or "")), None)


def _means_this_machine(host: str) -> bool:
    try:
        address = ipaddress.ip_address(host)
    except ValueError:
        return "localhost" in (host.split(".")[0], host.rstrip(".").split(".")[-1])
    return address.is_loopback or address.is_unspecified
