"""Simulated points as the files that people import, written a chunk at a time."""

from collections.abc import Callable, Iterator
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from ingest.columns import E7, Points, Source

CHUNK_POINTS = 50_000
SOURCE_NAMES = np.array([source.name for source in Source], object)


def write_csv(points: Points, path: Path) -> None:
    def columns(part: Points) -> list[NDArray]:
        return [iso_times(part.time_ms), part.lat_deg, part.lon_deg, part.accuracy_m, SOURCE_NAMES[part.source]]

    rows = _rows(points, "%s,%.7f,%.7f,%d,%s", columns, "\n")
    _write(path, "time,latitude,longitude,accuracy,source\n", rows, "\n")


def write_gpx(points: Points, path: Path) -> None:
    """GPX has no place for accuracy or source."""
    template = '<trkpt lat="%.7f" lon="%.7f"><time>%s</time></trkpt>'
    rows = _rows(points, template, lambda part: [part.lat_deg, part.lon_deg, iso_times(part.time_ms)], "\n")
    head = (
        '<?xml version="1.0" encoding="UTF-8"?>\n'
        '<gpx version="1.1" creator="Sojourn simulator" xmlns="http://www.topografix.com/GPX/1/1"><trk><trkseg>\n'
    )
    _write(path, head, rows, "\n</trkseg></trk></gpx>\n")


def write_records(points: Points, path: Path) -> None:
    """Google's Records.json."""

    def columns(part: Points) -> list[NDArray]:
        e7 = [np.rint(degrees * E7).astype(np.int64) for degrees in (part.lat_deg, part.lon_deg)]
        return [*e7, part.accuracy_m, SOURCE_NAMES[part.source], part.device, iso_times(part.time_ms)]

    template = '{"latitudeE7":%d,"longitudeE7":%d,"accuracy":%d,"source":"%s","deviceTag":%d,"timestamp":"%s"}'
    _write(path, '{"locations":[\n', _rows(points, template, columns, ",\n"), "\n]}\n")


def overland_body(points: Points) -> bytes:
    """What the Overland app posts."""
    template = (
        '{"type":"Feature","geometry":{"type":"Point","coordinates":[%.7f,%.7f]},'
        '"properties":{"timestamp":"%s","horizontal_accuracy":%d}}'
    )
    rows = _rows(
        points, template, lambda part: [part.lon_deg, part.lat_deg, iso_times(part.time_ms), part.accuracy_m], ","
    )
    return f'{{"locations":[{"".join(rows)}]}}'.encode()


def iso_times(time_ms: NDArray | list[int]) -> NDArray[np.str_]:
    """To the second, which is all that simulated times have."""
    return np.datetime_as_string(np.asarray(time_ms, "datetime64[ms]"), unit="s", timezone="UTC")


def _rows(points: Points, template: str, columns: Callable[[Points], list[NDArray]], separator: str) -> Iterator[str]:
    for start in range(0, len(points), CHUNK_POINTS):
        values = zip(*(column.tolist() for column in columns(points[start : start + CHUNK_POINTS])), strict=True)
        yield (separator if start else "") + separator.join(map(template.__mod__, values))


def _write(path: Path, head: str, rows: Iterator[str], tail: str) -> None:
    with path.open("w", encoding="utf-8") as file:
        file.write(head)
        file.writelines(rows)
        file.write(tail)
