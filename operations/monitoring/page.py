"""The monitoring page: a snapshot, with names for its codes and rows for its charts."""

from typing import Any

from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.template.defaultfilters import filesizeformat
from django.utils import dateformat
from django.utils.translation import gettext_lazy as _
from django.views.decorators.http import require_safe

from accounts.access import admin_of
from accounts.models import Person
from ingest.traffic import Cause
from operations.monitoring.histories import Quality
from operations.monitoring.snapshot import snapshot
from operations.monitoring.storage import Storage
from operations.monitoring.traffic import WINDOWS, Received, TurnedAway

WINDOW_NAMES = {"day": _("24 hours"), "week": _("7 days"), "month": _("30 days")}
PROTOCOLS = {
    "owntracks": ("OwnTracks", "accent"),
    "overland": ("Overland", "info"),
    "traccar": ("Traccar", "work"),
    "osmand": ("OsmAnd", "place"),
    "gpslogger": ("GPSLogger", "flight"),
    "batch": (_("Batch API"), "warning"),
}
FILES = "import"  # One file can outweigh a year of phones, so files get a chart of their own.
SOURCES = {
    "gps": (_("GPS"), "accent"),
    "wifi": (_("Wi-Fi"), "info"),
    "cell": (_("Cell"), "place"),
    "unknown": (_("Unknown"), "neutral"),
}
FILTERS = {
    "off_land": _("Off land"),
    "before_launch": _("Before the software existed"),
    "jitter": _("Jitter"),
    "impossible_speed": _("Impossible speed"),
    "by_owner": _("By their owners"),
}


@require_safe
def monitoring(request: HttpRequest) -> HttpResponse:
    admin = admin_of(request)
    window = request.GET.get("window", "")
    window = window if window in WINDOWS else "day"
    now = snapshot(WINDOWS[window])
    hour_format = "g A" if admin.clock == Person.ClockFormat.HOURS_12 else "H:i"
    context = {
        **now,
        **_traffic_charts(now["received"], hour_format if window == "day" else "j M"),
        **_quality_charts(now["quality"]),
        "window": window,
        "window_name": WINDOW_NAMES[window],
        "windows": WINDOW_NAMES.items(),
        "point_count": sum(account["points"] for account in now["accounts"]),
        "turned_away": [_named(row) for row in now["turned_away"]],
        "storage_parts": _storage_parts(now["storage"]),
    }
    return render(request, "operations/monitoring.html", context)


def _traffic_charts(steps: list[Received], label_format: str) -> dict[str, Any]:
    used = [protocol for protocol in PROTOCOLS if any(protocol in step["points"] for step in steps)]
    labelled = [(dateformat.format(step["start"], label_format), step["points"]) for step in steps]
    phone_rows = [(label, [points.get(protocol, 0) for protocol in used]) for label, points in labelled]
    file_rows = [(label, points.get(FILES, 0)) for label, points in labelled]
    return {
        "phone_rows": phone_rows,
        "phone_series": [PROTOCOLS[protocol] for protocol in used],
        "phone_total": sum(sum(counts) for _label, counts in phone_rows),
        "file_rows": file_rows,
        "file_total": sum(count for _label, count in file_rows),
    }


def _quality_charts(quality: Quality) -> dict[str, Any]:
    total, most = max(quality["analysed_points"], 1), max(*quality["rejected"].values(), 1)
    return {
        "source_parts": [(*SOURCES[key], count, f"{count / total:.0%}") for key, count in quality["sources"].items()],
        "filters": [
            {"name": FILTERS.get(key, key), "count": count, "most": most, "share": f"{count / total:.2%}"}
            for key, count in quality["rejected"].items()
        ],
    }


def _named(row: TurnedAway) -> dict[str, Any]:
    protocol = PROTOCOLS[row["protocol"]][0] if row["protocol"] in PROTOCOLS else row["protocol"]
    return {**row, "protocol": protocol, "cause": dict(Cause.choices).get(row["cause"], row["cause"])}


def _storage_parts(storage: Storage) -> list[tuple[Any, str, int, str]]:
    parts = [
        (_("Points"), "accent", storage["points_bytes"]),
        (_("Rest of the database"), "info", storage["database_bytes"] - storage["points_bytes"]),
        (_("Uploads"), "place", storage["uploads_bytes"]),
    ]
    return [(name, tone, size, filesizeformat(size)) for name, tone, size in parts]
