"""KML: timed tracks, timed points and visits. Coordinates have the longitude first."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import zip_longest

from base.text import Sentence
from ingest.batch import Batch
from ingest.columns import Kind
from ingest.formats import limits, reported
from ingest.formats.clock import FileClock
from ingest.formats.content import Content
from ingest.formats.errors import Cause, UnreadableFile
from ingest.formats.fields import reading_fields, reading_of
from ingest.formats.readings import Entry, Reading, batches_of
from ingest.formats.values import number
from ingest.formats.xml_stream import Element, ended_elements, local_name

_NAMES = (
    "Placemark",
    "Track",
    "when",
    "coord",
    "coordinates",
    "begin",
    "end",
    "name",
    "address",
    "value",
    "SimpleData",
)
_OWN_TEXTS = {("Placemark", "name"), ("Placemark", "address"), ("Point", "coordinates")}
_OWN_TIMES = {("TimeStamp", "when"), ("TimeSpan", "begin"), ("TimeSpan", "end")}
_SEPARATOR = re.compile(r"[\s,]+")


@dataclass(slots=True)
class Placemark:
    texts: dict[str, str] = field(default_factory=dict)
    extras: dict[str, str] = field(default_factory=dict)
    track: dict[str, list[str]] = field(default_factory=dict)  # The open track's `when`, `coord` and data arrays.

    def take(self, name: str, element: Element) -> None:
        parent = element.getparent()
        place, value = (local_name(parent.tag), name), (element.text or "").strip()[: limits.MAX_TEXT_LENGTH]
        if place in (("Track", "when"), ("Track", "coord")):
            self._extend_track(name, value)
        elif place == ("SimpleArrayData", "value"):
            if key := _known_key(parent):
                self._extend_track(key, value)
        elif place == ("Data", "value") and parent.get("name") == "Category":  # In Google's timeline.
            self.texts["category"] = value
        elif place == ("Data", "value") or name == "SimpleData":
            self.extras[_known_key(parent if name == "value" else element)] = value
        elif self._is_own(place, parent):
            self.texts[name] = value

    def _is_own(self, place: tuple[str, str], parent: Element) -> bool:
        """Times under LookAt or Camera describe the view, and a folder's are not its placemarks'."""
        owner = parent.getparent()
        return place in _OWN_TEXTS or (
            place in _OWN_TIMES and owner is not None and local_name(owner.tag) == "Placemark"
        )

    def _extend_track(self, key: str, value: str) -> None:
        self.track.setdefault(key, []).append(value)
        if sum(map(len, self.track.values())) > limits.MAX_TRACK_VALUES:
            raise UnreadableFile(
                Cause.TOO_LARGE,
                Sentence(
                    "One KML track holds more than %(most)s values. Export GPX or CSV instead.",
                    most=f"{limits.MAX_TRACK_VALUES:,}",
                ),
            )

    def end_track(self) -> Iterator[Reading]:
        """The n-th time belongs to the n-th position, even if that is empty."""
        track, self.track = self.track, {}
        for values in zip_longest(*track.values(), fillvalue=""):
            row = dict(zip(track, values, strict=True))
            yield _reading(row.get("when"), row.get("coord", ""), self.extras | row)

    def visit(self, clock: FileClock) -> Iterator[Entry]:
        if "coordinates" in self.texts and self._has_span:
            lon_deg, lat_deg, _ = map(number, _numbers(self.texts["coordinates"]))
            span = reported.ReportedTimes.of(
                _fix_time(self.texts.get("begin")), _fix_time(self.texts.get("end")), clock
            )
            yield from reported.ends(span, (lat_deg, lon_deg), (lat_deg, lon_deg))
            told = {key: self.texts.get(key) for key in ("name", "address", "category")}
            yield from reported.visit(span, (lat_deg, lon_deg), **told)

    def point(self) -> Iterator[Reading]:
        if "coordinates" in self.texts and not self._has_span:
            yield _reading(self.texts.get("when"), self.texts["coordinates"], self.extras)

    @property
    def _has_span(self) -> bool:
        return "begin" in self.texts or "end" in self.texts


def read(content: Content) -> Iterator[Batch]:
    """Files often repeat a track's fixes as placemarks, so those count only in a file with no timed track."""
    content.upload.why_empty = Sentence(
        "The KML file holds only lines, shapes or places without a time for each position. "
        "Export a track with times, or GPX, instead."
    )
    has_track = False
    for batch in batches_of(_findings(content, with_stamps=False), content.clock):
        has_track |= bool((batch.points.kind != Kind.PLACE_CENTRE).any())
        yield batch
    if not has_track:
        yield from batches_of(_findings(content, with_stamps=True), content.clock)


def _findings(content: Content, with_stamps: bool) -> Iterator[Entry]:
    """Yield either the tracks and visits, or the single points."""
    placemark = Placemark()
    for element in ended_elements(content, "kml", _NAMES):
        name = local_name(element.tag)
        if name == "Track":
            yield from placemark.end_track()
        elif name == "Placemark":
            yield from placemark.point() if with_stamps else placemark.visit(content.clock)
            placemark = Placemark()
        elif not (with_stamps and local_name(element.getparent().tag) in ("Track", "SimpleArrayData")):
            placemark.take(name, element)
    yield from placemark.end_track()  # What there is of a track that was cut short.


def _known_key(element: Element) -> str:
    """Data that is no field of a point is not kept."""
    return next((field.word + field.unit for field in reading_fields((element.get("name", ""),))), "")


def _numbers(coordinates: str) -> list[str]:
    return [*_SEPARATOR.split(coordinates), "", ""][:3]


def _fix_time(when: str | None) -> str | None:
    """A bare year is a legal `when`, and must not be taken for an epoch."""
    return when if when and ":" in when else None


def _reading(when: str | None, coordinates: str, extras: dict[str, str]) -> Reading:
    lon_deg, lat_deg, altitude_m = _numbers(coordinates)
    return reading_of(
        extras, time=_fix_time(when) or "", lat_deg=lat_deg, lon_deg=lon_deg, altitude_m=altitude_m or None
    )
