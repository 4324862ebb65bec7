"""Replies that are files. Their content is made a page at a time, and nothing is held open between two pages."""

from collections.abc import Iterable, Iterator
from typing import Any

from django.db.models import QuerySet
from django.http import StreamingHttpResponse
from django.utils.http import content_disposition_header

PAGE_ROWS = 500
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


def in_pages(rows: QuerySet[Any], key: str = "pk") -> Iterator[list[Any]]:
    """Each page is a query of its own, since a cursor would stay open for as long as the client takes."""
    later = rows = rows.order_by(key, "pk")
    while page := list(later[:PAGE_ROWS]):
        yield page
        reached = getattr(page[-1], key)
        later = rows.filter(**{f"{key}__gte": reached}).exclude(**{key: reached}, pk__lte=page[-1].pk)
