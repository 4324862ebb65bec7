"""A phone's request, in a straight line: who sent it, what it says, one write, the reply."""

from django.contrib.auth.decorators import login_not_required
from django.db import Error
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.views.decorators.csrf import csrf_exempt

from base.disk import is_disk_full
from ingest import traffic
from ingest.admission import Phone, UnknownPhone
from ingest.batch import Batch, DeviceLabel
from ingest.formats.readings import Skip, batch_of
from ingest.protocols.apps import Protocol, Receipt
from ingest.protocols.messages import MAX_BATCH_POINTS, Encrypted, MessageTooLarge, Readings, Unreadable
from ingest.protocols.senders import phone_with, seconds_to_wait, token_of
from ingest.quota import TooManyPoints
from ingest.rollover import mend_rollover
from ingest.traffic import Cause, Outcome
from ingest.writer import Written, write_from_phone

MAX_BODY_BYTES = 8_000_000  # Overland's largest batch is under 1 MB.

EXPLANATIONS = {
    Cause.BAD_TOKEN: "This device token is not valid.",
    Cause.TOO_LARGE: f"A request may hold {MAX_BATCH_POINTS:,} points and {MAX_BODY_BYTES // 10**6} MB.",
    Cause.TOO_FAST: "This device has sent too many requests. Send them again later.",
    Cause.OVER_QUOTA: "This account has reached its quota of points. Send them again once there is room.",
    Cause.UNAVAILABLE: "The server cannot store points just now: its database is busy or down, or its disk is full.",
    Cause.MALFORMED: "The request has the wrong method, or did not arrive whole.",
    Cause.UNREADABLE: 'The body must be JSON of the form {"points": [...]}.',
}


CAUSES = {Encrypted: Cause.ENCRYPTED, MessageTooLarge: Cause.TOO_LARGE}


@csrf_exempt
@login_not_required
def receive(request: HttpRequest, protocol: Protocol, token: str = "") -> HttpResponse:
    try:
        phone = phone_with(token or token_of(request), protocol.name)
        if request.method not in protocol.methods:  # A POST that some proxy turned into a GET has lost its point.
            return _refuse(protocol, Cause.MALFORMED, 405, {"Allow": ", ".join(protocol.methods)})
        if wait_s := seconds_to_wait(phone):
            return _refuse(protocol, Cause.TOO_FAST, protocol.too_fast_status, {"Retry-After": str(wait_s)})
        return _take(request, protocol, phone)
    except UnknownPhone:
        return _refuse(protocol, Cause.BAD_TOKEN, 401, {"WWW-Authenticate": 'Basic realm="Sojourn"'})
    except TooManyPoints:  # Not a 4xx, so that every app keeps its points.
        return _refuse(protocol, Cause.OVER_QUOTA, 507, {"Retry-After": "600"})
    except Error:
        return _refuse(protocol, Cause.UNAVAILABLE, 503, {"Retry-After": "30"})
    except OSError as error:  # A large body waits on the disk.
        return _refuse(protocol, Cause.UNAVAILABLE if is_disk_full(error) else Cause.MALFORMED, 503)


def _take(request: HttpRequest, protocol: Protocol, phone: Phone) -> HttpResponse:
    readings: Readings = []
    cause = None
    try:
        readings = protocol.read(request.META.get("QUERY_STRING", ""), _body(request))
    except Unreadable as error:
        cause = CAUSES.get(type(error), Cause.UNREADABLE)
        if status := protocol.refuses.get(cause):
            return _refuse(protocol, cause, status)
    batch = batch_of(readings)
    batch.devices = [DeviceLabel(protocol.name)] * len(batch.devices)
    mend_rollover(batch)
    written = write_from_phone(phone, batch.points)
    traffic.count(protocol.name, Outcome.RECEIVED, amount=written.added + written.duplicates)
    if cause := cause or _why_not_all_stored(batch, written):
        traffic.count(protocol.name, Outcome.UNUSABLE, cause)
    response = protocol.acknowledge(Receipt(phone.owner_id, written, batch.skipped))
    response["Cache-Control"] = "no-store"  # Some apps report with GET.
    return response


def _body(request: HttpRequest) -> str:
    """The body, or OSError if it was cut short: that must not be acknowledged as an unreadable message."""
    if "HTTP_TRANSFER_ENCODING" in request.META:  # Django would take a body of unstated length for an empty one.
        body = request.META["wsgi.input"].read(MAX_BODY_BYTES + 1)
        length = len(body)
    else:
        stated = str(request.META.get("CONTENT_LENGTH", ""))
        length = int(stated) if stated.isdecimal() else 0
        body = request.read() if length <= MAX_BODY_BYTES else b""
    if length > MAX_BODY_BYTES:
        raise MessageTooLarge
    if len(body) < length:
        raise ConnectionAbortedError
    return body.decode("utf-8-sig", errors="replace").strip()


def _why_not_all_stored(batch: Batch, written: Written) -> Cause | None:
    if written.dropped:
        return Cause.NOT_RECORDING
    if batch.skipped.keys() - {Skip.NOT_A_POINT}:
        return Cause.INVALID_POINT
    return None if batch.points else Cause.NO_POINT


def _refuse(protocol: Protocol, cause: Cause, status: int, headers: dict[str, str] | None = None) -> HttpResponse:
    traffic.count(protocol.name, Outcome.REFUSED, cause)
    return JsonResponse({"error": EXPLANATIONS[cause]}, status=status, headers=headers)
