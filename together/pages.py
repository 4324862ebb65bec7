"""The pages only read. Their forms go to the API."""

from collections import Counter
from datetime import date, timedelta
from typing import Any

from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, render
from django.template.defaultfilters import date as date_text
from django.views.decorators.http import require_safe

from accounts.access import owned, owned_or_404, person_of
from accounts.credentials import digest_of
from analysis.core.relate.terms import DEFAULT_WITHIN_M, Verdict
from together import graph
from together.comparisons import agreeing
from together.links import comparers_of, links_of, open_invitations
from together.models import Comparison, Computed, Study
from together.models.comparisons import DISTANCES_M
from together.shares import shared_by, shared_with
from together.studies import limits

MOST_DAY_BARS = 100
SLIGHT_SHARE = 0.03


@require_safe
def together(request: HttpRequest) -> HttpResponse:
    person = person_of(request)
    links, comparisons = list(links_of(person)), list(agreeing.comparisons_of(person).defer("meetings"))
    seen = {share.link_id: share for share in shared_with(person)}
    shown = {share.link_id: share for share in shared_by(person)}
    context = {
        "links": [
            {"pk": link.pk, "friend": link.friend_of(person), "seen": seen.get(link.pk), "shown": shown.get(link.pk)}
            for link in links
        ],
        "has_map": any(share.lat is not None for share in seen.values()),
        "comparisons": comparisons,
        "unanswered": [run for run in comparisons if run.state == Computed.State.PROPOSED and run.proposer != person],
        "graph": graph.links_graph(person, links, comparisons),
        "invitations": open_invitations().filter(owner=person),
    }
    return render(request, "together/together.html", context)


@require_safe
def invitation(request: HttpRequest, token: str) -> HttpResponse:
    found = open_invitations().filter(digest=digest_of(token)).first()
    return render(request, "together/invitation.html", {"invitation": found, "token": token})


@require_safe
def link(request: HttpRequest, pk: int) -> HttpResponse:
    person = person_of(request)
    link = get_object_or_404(links_of(person), pk=pk)
    context = {
        "link": link,
        "friend": link.friend_of(person),
        "comparers": list(link.comparers.all()),
        "can_compare": comparers_of(link).count() == 2,
        "comparisons": agreeing.comparisons_of(person).filter(link=link).defer("meetings"),
        "shown": shared_by(person).filter(link=link).first(),
        "seen": shared_with(person).filter(link=link).first(),
        "distances_m": DISTANCES_M,
        "usual_m": DEFAULT_WITHIN_M,
        "first_day": agreeing.latest_day() - timedelta(agreeing.USUAL_DAYS - 1),
        "last_day": agreeing.latest_day(),
    }
    return render(request, "together/link.html", context)


@require_safe
def comparison(request: HttpRequest, pk: int) -> HttpResponse:
    person = person_of(request)
    if _has_ended(request, agreeing.comparisons_of(person).filter(pk=pk)):
        return HttpResponse(headers={"HX-Refresh": "true"})
    run = get_object_or_404(agreeing.comparisons_of(person), pk=pk)
    context: dict[str, Any] = {"run": run, "friend": run.link.friend_of(person)}
    if own := run.disclosures.filter(owner=person).first():
        context |= _histogram(run.totals["histogram"] if run.totals else [])
        context["is_slight"] = _is_slight(run.totals)
        context |= {"own": own, "friend_agrees": run.disclosures.exclude(owner=person).get().is_agreed}
        if meetings := run.agreed_meetings:
            context["meetings"] = _charted(meetings, run)
        elif "preview" in request.GET:
            context |= {"preview": _charted(own.preview, run), "receipt": agreeing.receipt_for(own)}
    return render(request, "together/comparison.html", context)


@require_safe
def studies(request: HttpRequest) -> HttpResponse:
    context = {"studies": owned(Study, request).defer("pairs").order_by("-pk"), "study": Study(), "limits": limits}
    return render(request, "together/studies.html", context)


@require_safe
def study(request: HttpRequest, pk: int) -> HttpResponse:
    if _has_ended(request, owned(Study, request).filter(pk=pk)):
        return HttpResponse(headers={"HX-Refresh": "true"})
    study = owned_or_404(Study, request, pk=pk)
    pairs = sorted(
        (pair | {"percent": 100 * graph.strength_of(pair)} for pair in study.worded_pairs), key=_most_telling_first
    )
    undecided = next((pair for pair in pairs if pair["needed"]), None)
    context = {
        "study": study,
        "graph": graph.study_graph(study) if study.individuals else None,
        "pairs": pairs,
        "verdicts": dict(Counter(pair["verdict"] for pair in study.pairs)),
        "undecided": undecided,
    }
    return render(request, "together/study.html", context)


def _has_ended(request: HttpRequest, job: QuerySet[Any]) -> bool:
    """Whether the job that a progress bar polls has moved on or been deleted, so that its page should reload."""
    states = [Computed.State.PROPOSED] if "proposed" in request.GET else [Computed.State.QUEUED, Computed.State.RUNNING]
    return "HX-Request" in request.headers and not job.filter(state__in=states).exists()


def _is_slight(totals: dict[str, Any] | None) -> bool:
    """Two steady routines vary so little that an hour in a hundred can pass the test."""
    if not totals or totals["verdict"] not in (Verdict.ATTRACT, Verdict.AVOID):
        return False
    return bool(abs(totals["hours"] - totals["expected_hours"]) < SLIGHT_SHARE * totals["expected_hours"])


def _histogram(bars: list[dict[str, int]]) -> dict[str, list[int]]:
    hours = [bar["hours"] for bar in bars]
    return {"percents": [bar["percent"] for bar in bars], "edges": [*hours, 2 * hours[-1] - hours[-2]]}


def _charted(summary: dict[str, Any], run: Comparison) -> dict[str, Any]:
    """Add a bar for each day of the range or, in a long one, for each week."""
    day_count = (run.last_day - run.first_day).days + 1
    step = 1 if day_count <= MOST_DAY_BARS else 7
    hours = [0.0] * len(range(0, day_count, step))
    for day in summary["days"]:
        # The range is of UTC's days, so a local one may lie just outside it.
        hours[min(max((date.fromisoformat(day["date"]) - run.first_day).days, 0), day_count - 1) // step] += day[
            "hours"
        ]
    rows = [(date_text(run.first_day + timedelta(bar * step), "j M"), value) for bar, value in enumerate(hours)]
    return {"rows": rows, "is_weekly": step > 1, "squares": summary["squares"]}


def _most_telling_first(pair: dict[str, Any]) -> tuple[int, float]:
    return pair["verdict"] not in (Verdict.ATTRACT, Verdict.AVOID), -abs(pair["percent"])
