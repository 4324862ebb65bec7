"""What the templates in templates/maps say about a person's downloaded maps."""

from typing import Any

from django import template
from django.utils.translation import gettext as _

from accounts.access import person_of
from analysis.schedule import is_catching_up
from dashboard.frame.zones import local
from dashboard.map_areas import USUAL_SQUARE_BYTES, State, progress_of, state_of

register = template.Library()


@register.simple_tag(takes_context=True)
def map_areas(context: template.RequestContext) -> dict[str, Any]:
    person = person_of(context.request)
    progress = progress_of(person.pk)
    next_at = progress["next_at"] and local(person, progress["next_at"])
    is_waiting = progress["state"] == State.RUNNING and not progress["downloaded"] and is_catching_up(person.pk)
    return progress | {"next_at": next_at, "is_waiting": is_waiting, "square_bytes": USUAL_SQUARE_BYTES}


@register.simple_tag(takes_context=True)
def map_areas_in_brief(context: template.RequestContext) -> dict[str, Any]:
    """For every page with a map. It has no estimate, which would read the whole history."""
    state = state_of(person_of(context.request).pk)
    return {"state": state} if state in (State.FORBIDDEN, State.UNASKED, State.OFF) else map_areas(context)


@register.filter
def rough_size(size_bytes: int) -> str:
    megabytes = int(float(f"{size_bytes / 1e6:.2g}"))
    return _("%s MB") % megabytes if megabytes < 1000 else _("%s GB") % f"{megabytes / 1000:g}"
