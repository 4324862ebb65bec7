"""The rules that hold for every file and phone: raw values go in, a batch of valid points comes out."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from enum import StrEnum
from itertools import batched
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ingest.batch import Batch, DeviceLabel
from ingest.columns import E7, Activity, Kind, Points, Source
from ingest.formats.clock import FileClock
from ingest.formats.values import numbers, text
from ingest.reports import ReportedPlace, ReportedTrip, ReportedVisit

_PLAUSIBLE = {
    "accuracy_m": (1e-6, 2e7),  # Apps write 0 or -1 for unknown.
    "altitude_m": (-12_000, 100_000),
    "speed_mps": (0, 3_000),
    "battery_percent": (0, 100),
}
_SOURCES = {source.name.lower(): source for source in Source} | {
    "gnss": Source.GPS,
    "wi-fi": Source.WIFI,
    "wifi_only": Source.WIFI,
    "network": Source.WIFI,  # Android's word for Wi-Fi and cell together. The accuracy tells a coarse one.
    "cellular": Source.CELL,
}
_KINDS = {kind.name.lower(): kind for kind in Kind}
_SPELLINGS = {
    Activity.STILL: "stationary",
    Activity.WALKING: "walk on_foot onfoot hiking",
    Activity.RUNNING: "run",
    Activity.CYCLING: "bike biking e_biking on_bicycle onbicycle",
    Activity.IN_VEHICLE: "automotive driving motorcycling invehicle in_road_vehicle in_rail_vehicle in_car in_bus",
    Activity.SKIING: "alpine_skiing cross_country_skiing snowboarding",
    Activity.BOATING: "sailing rowing paddling kayaking rafting stand_up_paddleboarding",
}
ACTIVITIES = {word: code for code, words in _SPELLINGS.items() for word in (code.name.lower(), *words.split())}
_FINDINGS_AT_ONCE = 5_000


class Skip(StrEnum):
    """Why a record gave no point."""

    NO_POSITION = "no position"
    INVALID_POSITION = "invalid position"
    NO_TIME = "no usable time"
    NOT_A_POINT = "not a position report"
    OUTLIER = "marked as an outlier"
    DAMAGED = "damaged record"


class Reading(NamedTuple):
    """One point in our units, but still as it was spelled: any value may be text, missing or nonsense."""

    time: Any
    lat_deg: Any
    lon_deg: Any
    accuracy_m: Any = None
    altitude_m: Any = None
    speed_mps: Any = None
    battery_percent: Any = None
    source: Any = None
    kind: Any = None
    device: Any = None
    software: Any = None
    activity: Any = None


type Entry = Reading | Skip | ReportedVisit | ReportedTrip | ReportedPlace


def is_valid_position(lat_deg: Any, lon_deg: Any) -> Any:
    """For numbers or arrays. Receivers without a fix report (0, 0); one zero alone is a real place."""
    lat_size, lon_size = abs(lat_deg), abs(lon_deg)
    return (lat_size <= 90) & (lon_size <= 180) & ((lat_size > 0.5 / E7) | (lon_size > 0.5 / E7))


def batch_of(findings: Iterable[Entry], clock: FileClock | None = None) -> Batch:
    by_type: dict[type, list[Any]] = {Reading: [], Skip: [], ReportedVisit: [], ReportedTrip: [], ReportedPlace: []}
    for finding in findings:
        by_type[type(finding)].append(finding)
    columns = dict(zip(Reading._fields, zip(*by_type[Reading], strict=True), strict=False))
    batch = batch_of_columns(columns, clock or FileClock()) if columns else Batch.empty()
    batch.skipped.update(skip.value for skip in by_type[Skip])
    batch.visits, batch.trips, batch.places = by_type[ReportedVisit], by_type[ReportedTrip], by_type[ReportedPlace]
    return batch


def batches_of(findings: Iterable[Entry], clock: FileClock) -> Iterator[Batch]:
    return (batch_of(some, clock) for some in batched(findings, _FINDINGS_AT_ONCE, strict=False))


def batch_of_columns(columns: Mapping[str, Any], clock: FileClock) -> Batch:
    """The columns are named as the fields of `Reading`. Time, latitude and longitude are required."""
    given = {name: column for name, column in columns.items() if not _is_absent(column)}
    time_ms = clock.times_ms(columns["time"])
    lat_deg, lon_deg = numbers(columns["lat_deg"]), numbers(columns["lon_deg"])
    is_placed = is_valid_position(lat_deg, lon_deg)
    is_kept = is_placed & ~np.isnan(time_ms)
    details: dict[str, Any] = {name: _within(given[name], *_PLAUSIBLE[name]) for name in _PLAUSIBLE if name in given}
    for name, words in (("source", _SOURCES), ("kind", _KINDS), ("activity", ACTIVITIES)):
        if name in given:
            details[name] = _coded(given[name], lambda word, words=words: words.get(word.lower(), 0))  # type: ignore[misc]
    details["device"], devices = _devices(given.get("software"), given.get("device"), is_kept)
    kept = {name: column[is_kept] for name, column in details.items()}
    batch = Batch(Points.of(time_ms[is_kept], lat_deg[is_kept], lon_deg[is_kept], **kept), devices)
    if len(batch.points) < len(time_ms):
        is_missing = np.isnan(lat_deg) | np.isnan(lon_deg)
        reasons = {
            Skip.NO_POSITION: is_missing,
            Skip.INVALID_POSITION: ~is_placed & ~is_missing,
            Skip.NO_TIME: is_placed & ~is_kept,
        }
        batch.skipped = +Counter({reason.value: int(rows.sum()) for reason, rows in reasons.items()})
    return batch


def _is_absent(column: Any) -> bool:
    return not isinstance(column, np.ndarray) and (not column or (column[0] is None and _is_constant(column)))


def _is_constant(column: Sequence[Any]) -> bool:
    return column.count(column[0]) == len(column)


def _within(column: Sequence[Any], lowest: float, highest: float) -> NDArray[np.float64]:
    values = numbers(column)
    return np.where((values >= lowest) & (values <= highest), values, np.nan)


def _coded(column: Sequence[Any], code_of: Callable[[str], int]) -> NDArray[np.int64]:
    """Give each word its number, looking at each distinct spelling only once."""
    if _is_constant(column):
        return np.full(len(column), code_of(text(column[0])))
    try:
        codes = {word: code_of(text(word)) for word in dict.fromkeys(column)}
    except TypeError:  # A list or an object stands where a word should.
        return _coded(list(map(text, column)), code_of)
    return np.fromiter(map(codes.__getitem__, column), np.int64, len(column))


def _devices(
    software: Sequence[Any] | None, tags: Sequence[Any] | None, is_kept: NDArray[np.bool_]
) -> tuple[NDArray[np.int64], list[DeviceLabel]]:
    """Number the devices, listing only those that have a valid point."""
    codes = {"": 0}
    pairs = np.zeros(len(is_kept), np.int64)
    for column in (software, tags):
        pairs <<= 32
        if column:
            pairs |= _coded(column, lambda word: codes.setdefault(word, len(codes)))
    words = list(codes)
    used = sorted(set(pairs[is_kept].tolist())) or [0]
    return np.searchsorted(used, pairs), [DeviceLabel(words[pair >> 32].lower(), words[pair % 2**32]) for pair in used]
