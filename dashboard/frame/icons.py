"""Lucide's icons, drawn inline so that they take the colour of the text around them."""

import json
from functools import cache

from django.conf import settings
from django.utils.html import format_html
from django.utils.safestring import SafeString, mark_safe

# The icon of each tone that stands for a role, a mode or a category.
SYMBOLS = {
    "home": "house",
    "work": "briefcase-business",
    "airport": "plane-takeoff",
    "place": "map-pin",
    "walk": "footprints",
    "run": "rabbit",
    "cycle": "bike",
    "drive": "car-front",
    "rail": "train-front",
    "boat": "ship",
    "ski": "mountain-snow",
    "lift": "cable-car",
    "flight": "plane",
    "unknown": "route",
    "food": "utensils",
    "shop": "shopping-bag",
    "friends": "heart",
    "education": "graduation-cap",
    "health": "stethoscope",
    "sport": "dumbbell",
    "culture": "drama",
    "outdoors": "trees",
    "lodging": "bed",
    "transport": "bus-front",
    "services": "wrench",
}


@cache
def _icon_set() -> dict[str, dict[str, dict[str, str]]]:
    return json.loads((settings.NODE_MODULES / "@iconify-json/lucide/icons.json").read_bytes())


@cache
def icon_svg(name: str) -> SafeString:
    icons = _icon_set()
    body = icons["icons"][icons["aliases"].get(name, {}).get("parent", name)]["body"]
    return format_html('<svg class="icon" viewBox="0 0 24 24" aria-hidden="true">{}</svg>', mark_safe(body))
