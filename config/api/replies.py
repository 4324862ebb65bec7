"""What an error looks like, and the parts of the OpenAPI description that no single view states."""

from functools import cache
from typing import Any

from django.http import UnreadablePostError
from django.utils.translation import gettext_lazy as _
from drf_spectacular.generators import SchemaGenerator
from drf_spectacular.renderers import OpenApiJsonRenderer, OpenApiJsonRenderer2, OpenApiYamlRenderer
from drf_spectacular.utils import extend_schema
from rest_framework.exceptions import APIException
from rest_framework.permissions import AllowAny
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView, exception_handler

from base.disk import is_disk_full


class IncompleteBody(APIException):
    status_code = 408
    default_detail = _("The request did not arrive whole, or arrived too slowly. Send it again.")


def as_object(error: Exception, context: dict[str, Any]) -> Response | None:
    """Every error is a JSON object. DRF would send a bare list where the fault lies with no one field."""
    is_cut_short = isinstance(error, UnreadablePostError) and not is_disk_full(error)
    response = exception_handler(IncompleteBody() if is_cut_short else error, context)
    if response is not None and isinstance(response.data, list):
        response.data = {"detail": " ".join(response.data)}
    return response


ERROR = {
    "type": "object",
    "description": "Either `detail`, or what is wrong under the name of each field at fault.",
    "properties": {"detail": {"type": "string", "description": "A sentence for the person."}},
    "additionalProperties": True,
}
REFUSED = "400 bad input, 401 no valid token, 403 not allowed, 404 not there or not yours, 408 too slow, 413 too large."
CLOCK_TIME = r"^([01][0-9]|2[0-3]):[0-5][0-9](:[0-5][0-9])?$"
TOO_FAST = "This account has made too many calls. Wait for as many seconds as `Retry-After` says."
UNAVAILABLE = "The database is down or the disk is full. Try again later."


def add_errors(result: dict[str, Any], **_: Any) -> dict[str, Any]:
    result["components"]["schemas"]["Error"] = ERROR
    content = {"application/json": {"schema": {"$ref": "#/components/schemas/Error"}}}
    for responses in (operation["responses"] for path in result["paths"].values() for operation in path.values()):
        responses.setdefault("4XX", {"description": REFUSED})
        responses.setdefault("429", {"description": TOO_FAST})
        responses.setdefault("503", {"description": UNAVAILABLE})
        for status, response in responses.items():
            if not status.startswith("2"):
                response.setdefault("content", content)
    return result


def describe_clock_times(result: Any, **_: Any) -> Any:
    """Ours are read off a local clock, whereas the format `time` promises an offset."""
    if isinstance(result, dict) and result.get("format") == "time":
        del result["format"]
        result["pattern"] = CLOCK_TIME
    if isinstance(result, dict | list):
        for part in result.values() if isinstance(result, dict) else result:
            describe_clock_times(part)
    return result


@cache
def _description() -> dict[str, Any]:
    return SchemaGenerator().get_schema(public=True)


@extend_schema(exclude=True)
class SchemaView(APIView):
    """The OpenAPI description. It is the same for everyone and slow to work out, so a process does that once."""

    authentication_classes = []
    permission_classes = [AllowAny]
    renderer_classes = [OpenApiJsonRenderer2, OpenApiJsonRenderer, OpenApiYamlRenderer]

    def get(self, request: Request) -> Response:
        return Response(_description())
