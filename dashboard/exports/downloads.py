"""Replies that are files. Their content is made a page at a time, and nothing is held open between two pages."""

from collections.abc import Iterable

from django.http import StreamingHttpResponse
from django.utils.http import content_disposition_header

MEDIA_TYPES = {
    "csv": "text/csv; charset=utf-8",
    "gpx": "application/gpx+xml",
    "geojson": "application/geo+json",
    "kml": "application/vnd.google-earth.kml+xml",
    "zip": "application/zip",
}


def download(chunks: Iterable[str] | Iterable[bytes], name: str, extension: str) -> StreamingHttpResponse:
    response = StreamingHttpResponse((chunk for chunk in chunks if chunk), content_type=MEDIA_TYPES[extension])
    response["Content-Disposition"] = content_disposition_header(True, f"sojourn-{name}.{extension}") or ""
    response["X-Accel-Buffering"] = "no"  # Or nginx would spool the history to its own disk.
    return response
