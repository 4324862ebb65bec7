"""The list of someone's corrections, each with its undo."""

from typing import Any

from django.contrib import messages
from django.core.paginator import Paginator
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.utils.translation import gettext as _
from django.utils.translation import ngettext
from django.views.decorators.http import require_POST, require_safe

from accounts.access import person_of
from accounts.models import Person
from analysis.core.corrections import PLACE_EDITS, TIMELINE_EDITS, Edit
from analysis.corrections import editing
from analysis.corrections.serializers import CorrectionSerializer
from analysis.lookup import place_at
from analysis.models import Correction
from dashboard.day.entries import anchor_of
from dashboard.frame.ranges import DateRange
from dashboard.frame.zones import local

PER_PAGE = 30


@require_safe
def corrections(request: HttpRequest) -> HttpResponse:
    person = person_of(request)
    dependence = editing.Dependence(person.pk)
    page = Paginator(dependence.rows[::-1], PER_PAGE).get_page(request.GET.get("page"))
    context = {"page": page, "rows": [_row(person, correction, dependence) for correction in page]}
    return render(request, "corrections/corrections.html", context)


@require_POST
def undo(request: HttpRequest, pk: int) -> HttpResponse:
    gone = editing.undo(person_of(request).pk, pk)
    if gone is None:
        raise Http404
    if count := len(gone[1:]):
        text = ngettext(
            "Undone, with %s correction that rested on it.", "Undone, with %s corrections that rested on it.", count
        )
        messages.success(request, text % count)
    elif gone or not messages.get_messages(request):  # After a double click, the first one's message is waiting.
        messages.success(request, _("Undone."))
    return redirect("corrections")


def _row(person: Person, correction: Correction, dependence: editing.Dependence) -> dict[str, Any]:
    describe = CorrectionSerializer().get_description
    takes_along = list(map(describe, dependence.taken_along(correction)))
    row = {"correction": correction, "description": describe(correction), "takes_along": takes_along}
    if correction.edit in TIMELINE_EDITS and (moment := correction.new_start or correction.start):
        return row | {"icon": "calendar-days", "moment": local(person, moment), "anchor": anchor_of(moment)}
    if correction.edit == Edit.SET_WAY_MODE:
        ends = (place_at(person.pk, end) for end in (correction.at, correction.to) if end)
        return row | {"icon": "route", "ends": list(dict.fromkeys(filter(None, ends)))}
    if correction.edit in PLACE_EDITS:
        place_key = dependence.subjects.get(correction.pk, [None])[-1]
        return row | {"icon": "map-pin", "place": place_key and place_key.place}
    row["place"] = place_at(person.pk, correction.at) if correction.at else None
    dates = DateRange(*(local(person, end).date() if end else None for end in (correction.start, correction.end)))
    return row | {"icon": "house" if correction.edit == Edit.SET_HOME else "briefcase-business", "dates": dates}
