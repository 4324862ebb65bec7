"""Points as CSV, GPX, GeoJSON and KML, under the names by which the readers take them back."""

import json
from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple
from xml.sax.saxutils import escape

from base.text import csv_lines
from ingest.batch import DeviceLabel
from ingest.exports.cells import CellRows, point_rows

CSV_HEADER = "time,latitude,longitude,accuracy,altitude,speed,battery,source,kind,device,software,activity\r\n"
XML_DECLARATION = '<?xml version="1.0" encoding="UTF-8"?>\n'
GPX_ROOT = '<gpx version="1.1" creator="Sojourn" xmlns="http://www.topografix.com/GPX/1/1" xmlns:s="urn:sojourn:gpx:1">'
KML_ROOT = '<kml xmlns="http://www.opengis.net/kml/2.2">'


class Format(NamedTuple):
    file: Callable[[Iterable[CellRows]], Iterator[str]]
    device: Callable[[DeviceLabel], str]


def export_points(
    owner_id: int, extension: str, start_ms: int | None = None, end_ms: int | None = None, device_id: int | None = None
) -> Iterator[str]:
    chosen = POINT_FORMATS[extension]
    return chosen.file(point_rows(owner_id, start_ms, end_ms, device_id, chosen.device))


def _csv(chunks: Iterable[CellRows]) -> Iterator[str]:
    yield CSV_HEADER
    for rows in chunks:
        yield "\r\n".join(map(",".join, rows)) + "\r\n"


def _csv_device(label: DeviceLabel) -> str:
    return csv_lines([(label.tag, label.software)]).removesuffix("\r\n")


def _gpx(chunks: Iterable[CellRows]) -> Iterator[str]:
    yield f"{XML_DECLARATION}{GPX_ROOT}\n<trk><name>Sojourn</name><trkseg>\n"
    for rows in chunks:
        yield "".join(
            f'<trkpt lat="{lat}" lon="{lon}">{_element("ele", altitude)}<time>{time}</time><extensions>'
            f"{_element('s:accuracy', accuracy)}{_element('s:speed', speed)}{_element('s:battery', battery)}"
            f"{_element('s:source', source)}<s:kind>{kind}</s:kind>{_element('s:activity', activity)}"
            f"{device}</extensions></trkpt>\n"
            for time, lat, lon, accuracy, altitude, speed, battery, source, kind, device, activity in rows
        )
    yield "</trkseg></trk></gpx>\n"


def _gpx_device(label: DeviceLabel) -> str:
    return _element("s:device", escape(label.tag)) + _element("s:software", escape(label.software))


def _element(name: str, content: str) -> str:
    return content and f"<{name}>{content}</{name}>"


def _kml(chunks: Iterable[CellRows]) -> Iterator[str]:
    """A placemark for each point. A track lists all its times before its positions, and so cannot be streamed."""
    yield f"{XML_DECLARATION}{KML_ROOT}\n<Document><name>Sojourn</name>\n"
    for rows in chunks:
        yield "".join(
            f"<Placemark><TimeStamp><when>{time}</when></TimeStamp><ExtendedData>"
            f"{_data('accuracy', accuracy)}{_data('speed', speed)}{_data('battery', battery)}"
            f"{_data('source', source)}{_data('kind', kind)}{_data('activity', activity)}{device}</ExtendedData>"
            f"<Point><coordinates>{lon},{lat}{altitude and ','}{altitude}</coordinates></Point></Placemark>\n"
            for time, lat, lon, accuracy, altitude, speed, battery, source, kind, device, activity in rows
        )
    yield "</Document></kml>\n"


def _kml_device(label: DeviceLabel) -> str:
    return _data("device", escape(label.tag)) + _data("software", escape(label.software))


def _data(name: str, value: str) -> str:
    return value and f'<Data name="{name}"><value>{value}</value></Data>'


def feature_collection(chunks: Iterable[Iterable[str]]) -> Iterator[str]:
    """Wrap chunks of encoded features, none of them empty."""
    yield '{"type":"FeatureCollection","features":['
    separator = "\n"
    for features in chunks:
        yield separator + ",\n".join(features)
        separator = ",\n"
    yield "\n]}\n"


def _geojson(chunks: Iterable[CellRows]) -> Iterator[str]:
    return feature_collection(map(_features, chunks))


def _features(rows: CellRows) -> Iterator[str]:
    return (
        f'{{"type":"Feature","geometry":{{"type":"Point","coordinates":[{lon},{lat}{altitude and ","}{altitude}]}},'
        f'"properties":{{"time":"{time}","accuracy":{accuracy or "null"},"speed":{speed or "null"},'
        f'"battery":{battery or "null"},"source":"{source}","kind":"{kind}","activity":"{activity}",{device}}}}}'
        for time, lat, lon, accuracy, altitude, speed, battery, source, kind, device, activity in rows
    )


def _geojson_device(label: DeviceLabel) -> str:
    return f'"device":{json.dumps(label.tag)},"software":{json.dumps(label.software)}'


POINT_FORMATS = {
    "csv": Format(_csv, _csv_device),
    "gpx": Format(_gpx, _gpx_device),
    "geojson": Format(_geojson, _geojson_device),
    "kml": Format(_kml, _kml_device),
}
