import gzip
import io
import tarfile
import zipfile
from collections import Counter
from functools import cache
from string import Template
from types import SimpleNamespace

import pytest

from base.times import from_ms
from ingest.columns import Points
from ingest.formats import read_file
from ingest.formats.errors import UnreadableFile

FEATURE = '{"type":"Feature","geometry":{"type":"Point","coordinates":[-45.6789,$lat]},"properties":{"time":"$iso"}}'
# The same track in each text format: head, one point, separator, foot.
LAYOUTS = {
    "csv": ("time,lat,lon,accuracy\n", "$iso,$lat,-45.6789,14", "\n", "\n"),
    "records": ('{"locations":[', '{"latitudeE7":$e7,"longitudeE7":-456789000,"timestamp":"$iso"}', ",", "]}"),
    "android": ('{"rawSignals":[', '{"position":{"LatLng":"$lat°, -45.6789°","timestamp":"$iso"}}', ",", "]}"),
    "ios": (
        "[",
        '{"startTime":"$iso","timelinePath":[{"point":"geo:$lat,-45.6789","durationMinutesOffsetFromStartTime":"0"}]}',
        ",",
        "]",
    ),
    "geojson": ('{"features":[', FEATURE, ",\n", '],"type":"FeatureCollection"}'),
    "json lines": ("", '{"latitude":"$lat","longitude":"-45.6789","timestamp":$epoch}', "\n", "\n"),
    "rec": ("", '$iso\t*   \t{"_type":"location","lat":$lat,"lon":-45.6789,"tst":$epoch}', "\n", "\n"),
    "plt": (
        "Geolife trajectory\nWGS 84\nFeet\nReserved\n0,2,255,T,0,0,2,8\n0\n",
        "$lat,-45.6789,0,1,$days,,",
        "\n",
        "\n",
    ),
    "gpx": (
        "<gpx><trk><trkseg>",
        '<trkpt lat="$lat" lon="-45.6789"><time>$iso</time></trkpt>',
        "\n",
        "</trkseg></trk></gpx>",
    ),
    "kml": (
        "<kml><Placemark><Track>",
        "<when>$iso</when><coord>-45.6789 $lat 31</coord>",
        "\n",
        "</Track></Placemark></kml>",
    ),
    "tcx": (
        "<TrainingCenterDatabase><Track>",
        "<Trackpoint><Time>$iso</Time><Position><LatitudeDegrees>$lat</LatitudeDegrees>"
        "<LongitudeDegrees>-45.6789</LongitudeDegrees></Position></Trackpoint>",
        "\n",
        "</Track></TrainingCenterDatabase>",
    ),
}


def read_whole(data, name="upload", zone=None):
    batches = list(read_file(io.BytesIO(data.encode() if isinstance(data, str) else data), name, zone))
    points = Points.concatenate([batch.points for batch in batches])
    return SimpleNamespace(
        batches=batches,
        points=points,
        times=[from_ms(time_ms).isoformat().removesuffix("+00:00") for time_ms in points.time_ms],
        positions=list(zip(points.lat_deg.tolist(), points.lon_deg.tolist(), strict=True)),
        devices=[batch.devices[number] for batch in batches for number in batch.points.device],
        visits=[visit for batch in batches for visit in batch.visits],
        trips=[trip for batch in batches for trip in batch.trips],
        places=[place for batch in batches for place in batch.places],
        skipped=sum((batch.skipped for batch in batches), Counter()),
        notes=" ".join(note for batch in batches for note in batch.notes),
    )


@pytest.fixture(scope="session")
def read():
    """Read text or bytes as an upload, and gather all that its batches hold."""
    return read_whole


@pytest.fixture(scope="session")
def refusal():
    def refused(data):
        with pytest.raises(UnreadableFile) as caught:
            read_whole(data)
        return caught.value

    return refused


@pytest.fixture(scope="session")
def zipped():
    def pack(members, compression=zipfile.ZIP_DEFLATED):
        packed = io.BytesIO()
        with zipfile.ZipFile(packed, "w") as archive:
            for name, data in members.items():
                archive.writestr(zipfile.ZipInfo(name), data, compression)
        return packed.getvalue()

    return pack


@pytest.fixture(scope="session")
def tarred():
    def pack(members):
        packed = io.BytesIO()
        with tarfile.open(fileobj=packed, mode="w") as archive:
            for name, text in members.items():
                member = tarfile.TarInfo(name)
                member.size = len(text.encode())
                archive.addfile(member, io.BytesIO(text.encode()))
        return gzip.compress(packed.getvalue(), mtime=0)

    return pack


def _track_text(layout, count):
    """`count` points a second apart from 2031-03-04T05:06:07Z, each a millionth of a degree north of the last."""
    head, row, separator, foot = LAYOUTS[layout]
    points = ((1930367167 + step, 12_345_600 + step) for step in range(count))
    rows = (
        Template(row).substitute(
            epoch=epoch, iso=from_ms(epoch * 1000).isoformat(), days=epoch / 86400 + 25569, lat=e6 / 1e6, e7=e6 * 10
        )
        for epoch, e6 in points
    )
    return head + separator.join(rows) + foot


@pytest.fixture(scope="session")
def track():
    return cache(_track_text)


@pytest.fixture(params=LAYOUTS)
def layout(request):
    return request.param
