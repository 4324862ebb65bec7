import io
from collections import Counter
from types import SimpleNamespace

import pytest

from ingest.columns import Points
from ingest.formats import read_file
from ingest.formats.errors import UnreadableFile
from ingest.times import from_ms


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
