from typing import Any

from rest_framework.response import Response
from rest_framework.views import exception_handler


def as_object(error: Exception, context: dict[str, Any]) -> Response | None:
    """Every error is a JSON object. DRF would send a bare list where the fault lies with no one field."""
    response = exception_handler(error, context)
    if response is not None and isinstance(response.data, list):
        response.data = {"detail": " ".join(response.data)}
    return response
