"""The list of someone's corrections, each with its undo."""

from typing import Any

from django.contrib import messages
from django.core.paginator import Paginator
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST, require_safe

from accounts.access import owned, owned_or_404, person_of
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
    newest_first = owned(Correction, request).order_by("-created_at", "-pk")
    page = Paginator(newest_first, PER_PAGE).get_page(request.GET.get("page"))
    context = {"page": page, "rows": [_row(person, correction) for correction in page]}
    return render(request, "corrections/corrections.html", context)


@require_POST
def undo(request: HttpRequest, pk: int) -> HttpResponse:
    editing.undo(owned_or_404(Correction, request, pk=pk))
    messages.success(request, _("Undone."))
    return redirect("corrections")


def _row(person: Person, correction: Correction) -> dict[str, Any]:
    row = {"correction": correction, "description": CorrectionSerializer().get_description(correction)}
    if correction.edit in TIMELINE_EDITS and (moment := correction.new_start or correction.start):
        return row | {"icon": "calendar-days", "moment": local(person, moment), "anchor": anchor_of(moment)}
    spot = correction.to or correction.at
    row["place"] = place_at(person.pk, spot) if spot else None
    if correction.edit in PLACE_EDITS:
        return row | {"icon": "map-pin"}
    dates = DateRange(*(local(person, end).date() if end else None for end in (correction.start, correction.end)))
    return row | {"icon": "house" if correction.edit == Edit.SET_HOME else "briefcase-business", "dates": dates}
