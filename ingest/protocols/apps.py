"""Each protocol: how it is read, and the reply that makes its app move on to the next point."""

import logging
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from django.http import HttpResponse, JsonResponse

from base.events import Event
from ingest.protocols import messages
from ingest.traffic import Cause
from ingest.writer import Written

logger = logging.getLogger(__name__)

# The owner's id, and the messages that their app is about to be sent, to which a listener may add.
replying_to_owntracks = Event[int, list[dict[str, Any]]]()


class Receipt(NamedTuple):
    owner_id: int
    written: Written
    skipped: Mapping[str, int]


@dataclass(frozen=True, slots=True)
class Protocol:
    name: str
    read: Callable[[str, str], messages.Readings]
    acknowledge: Callable[[Receipt], HttpResponse]
    methods: tuple[str, ...] = ("POST",)
    # A request that can never become valid is acknowledged, since an app would resend it for ever and hold back
    # all later points. These are the exceptions: where the sender can mend the request, it gets this status.
    refuses: Mapping[Cause, int] = field(default_factory=dict)
    too_fast_status: int = 503  # OwnTracks on iOS deletes a point that is answered with 429.


def _friends(receipt: Receipt) -> HttpResponse:
    """Exactly `[]` without friends: some Android versions take anything else for a failure."""
    friends: list[dict[str, Any]] = []
    try:
        replying_to_owntracks.announce(receipt.owner_id, friends)
    except Exception:
        logger.exception("Friends were left out of an OwnTracks reply")  # The point is stored, so say so regardless.
    return JsonResponse(friends, safe=False)


def _result_ok(receipt: Receipt) -> HttpResponse:
    return HttpResponse(b'{"result":"ok"}', content_type="application/json")


def _empty(receipt: Receipt) -> HttpResponse:
    return HttpResponse(content_type="text/plain")


def _counts(receipt: Receipt) -> HttpResponse:
    skipped = {"skipped": sum(receipt.skipped.values()), "skipped_by_reason": receipt.skipped}
    return JsonResponse(receipt.written._asdict() | skipped)


OWNTRACKS = Protocol("owntracks", messages.read_owntracks, _friends)
OVERLAND = Protocol("overland", messages.read_overland, _result_ok, refuses={Cause.TOO_LARGE: 413})
TRACCAR = Protocol("traccar", messages.read_traccar, _empty, ("GET", "POST"))
OSMAND = Protocol("osmand", messages.read_osmand, _empty, ("GET", "POST"))
GPSLOGGER = Protocol("gpslogger", messages.read_gpslogger, _empty, ("GET", "POST", "PUT"))
BATCH = Protocol(
    "batch", messages.read_batch, _counts, refuses={Cause.TOO_LARGE: 413, Cause.UNREADABLE: 400}, too_fast_status=429
)
