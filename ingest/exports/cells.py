"""Stored points as text, a column at a time. Every value reads back as exactly what is stored."""

from collections.abc import Callable, Iterator

import msgspec
import numpy as np
from numpy.typing import NDArray

from ingest.batch import DeviceLabel
from ingest.columns import Activity, Kind, Points, Source
from ingest.exports.labels import device_labels
from ingest.reading import iter_points

CHUNK_POINTS = 5_000  # Small enough that other requests' threads get their turns.
SMALLEST_WITHOUT_EXPONENT = 1e-4
SOURCES = np.array([source.name.lower() if source else "" for source in Source], object)
KINDS = np.array([kind.name.lower() for kind in Kind], object)
ACTIVITIES = np.array([activity.name.lower() if activity else "" for activity in Activity], object)

# Time, latitude, longitude, accuracy, altitude, speed, battery, source, kind, device and activity. Unknown is empty.
type CellRows = Iterator[tuple[str, ...]]


def point_rows(
    owner_id: int, start_ms: int | None, end_ms: int | None, device_id: int | None, spell: Callable[[DeviceLabel], str]
) -> Iterator[CellRows]:
    """Chunks of rows in time order, none of them empty. `spell` writes a device, which is done once and not per row."""
    for page in iter_points(owner_id, start_ms, end_ms):
        points = page if device_id is None else page[page.device == device_id]
        devices = {pk: spell(label) for pk, label in device_labels(owner_id).items()}
        points = points[np.isin(points.device, list(devices))]  # A device that was deleted just now has no label.
        for first in range(0, len(points), CHUNK_POINTS):
            yield _rows(points[first : first + CHUNK_POINTS], devices)


def _rows(points: Points, devices: dict[int, str]) -> CellRows:
    measures = (points.accuracy_m, points.altitude_m, points.speed_mps, points.battery_percent)
    return zip(
        np.datetime_as_string(points.time_ms.astype("datetime64[ms]"), timezone="UTC").tolist(),
        _decimals(points.lat_deg),
        _decimals(points.lon_deg),
        *(_decimals(_shortened(measure)) for measure in measures),
        SOURCES[points.source].tolist(),
        KINDS[points.kind].tolist(),
        map(devices.__getitem__, points.device.tolist()),
        ACTIVITIES[points.activity].tolist(),
        strict=True,
    )


def _shortened(values: NDArray[np.float32]) -> NDArray[np.float64]:
    """12.3 rather than 12.300000190734863, wherever that is the same float32."""
    exact = shortest = values.astype(np.float64)
    for places in (9, 6, 3, 1):
        rounded = exact.round(places)
        shortest = np.where(rounded.astype(np.float32) == values, rounded, shortest)
    return shortest


def _decimals(values: NDArray[np.float64]) -> list[str]:
    """msgspec prints floats ten times as fast as `repr`. GPX allows no exponent, so tiny ones are printed again."""
    cells = msgspec.json.encode(values.tolist())[1:-1].replace(b"null", b"").decode().split(",")
    for row in np.flatnonzero((values != 0) & (abs(values) < SMALLEST_WITHOUT_EXPONENT)):
        cells[row] = np.format_float_positional(values[row])
    return cells
