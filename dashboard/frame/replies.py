"""The two kinds of reply: a typed value and a file."""

from collections.abc import Callable, Iterable
from typing import Any

from django.http import StreamingHttpResponse
from django.utils.http import content_disposition_header
from drf_spectacular.plumbing import resolve_type_hint
from drf_spectacular.utils import extend_schema

MEDIA_TYPES = {
    "csv": "text/csv; charset=utf-8",
    "gpx": "application/gpx+xml",
    "geojson": "application/geo+json",
    "kml": "application/vnd.google-earth.kml+xml",
    "zip": "application/zip",
}


def replies_with[F: Callable[..., Any]](shape: Any, **options: Any) -> Callable[[F], F]:
    """Describe a reply by its type, such as a TypedDict. Pages and the API then share one value, unserialized."""
    return extend_schema(responses={200: resolve_type_hint(shape)}, **options)


def download(chunks: Iterable[str] | Iterable[bytes], name: str, extension: str) -> StreamingHttpResponse:
    """The content is made a page at a time, and nothing is held open between two pages."""
    response = StreamingHttpResponse((chunk for chunk in chunks if chunk), content_type=MEDIA_TYPES[extension])
    response["Content-Disposition"] = content_disposition_header(True, f"sojourn-{name}.{extension}") or ""
    response["X-Accel-Buffering"] = "no"  # Or nginx would spool the history to its own disk.
    return response
