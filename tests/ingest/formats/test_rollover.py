from datetime import UTC, datetime, timedelta
from io import BytesIO

import pytest

from base.times import from_ms
from ingest.formats import read_file

WEEKS = timedelta(weeks=1024)
TRUE = datetime(2024, 11, 3, 9, 30, tzinfo=UTC)


def read(creator, *moments, **options):
    points = "".join(f'<trkpt lat="50.1" lon="10.2"><time>{moment.isoformat()}</time></trkpt>' for moment in moments)
    gpx = f'<gpx version="1.1" creator="{creator}"><trk><trkseg>{points}</trkseg></trk></gpx>'
    (batch,) = read_file(BytesIO(gpx.encode()), "track.gpx", **options)
    return list(map(from_ms, batch.points.time_ms)), " ".join(batch.notes)


@pytest.mark.parametrize("creator", ["GPSLogger 131", "OwnTracks"])
def test_points_older_than_their_recorder_are_moved_and_the_rest_stay(creator):
    later = TRUE + timedelta(minutes=1)
    times, notes = read(creator, TRUE - WEEKS, later)
    assert times == [TRUE, later]
    assert "1,024 weeks" in notes
    assert "moved forward" in notes


@pytest.mark.parametrize("creator", ["Garmin eTrex", "OsmAnd 4"])
def test_a_track_that_may_really_be_that_old_keeps_its_dates_and_the_cause_is_named(creator):
    times, notes = read(creator, TRUE - WEEKS)
    assert times == [TRUE - WEEKS]
    assert "1,024 weeks" in notes
    assert "kept as dated" in notes


@pytest.mark.parametrize("day", ["1970-01-01", "1980-01-06", "1999-08-22", "2000-01-01", "2001-01-02", "2024-11-03"])
def test_an_unset_clock_or_a_right_one_is_left_alone(day):
    moment = datetime.fromisoformat(f"{day}T00:05Z")
    assert read("GPSLogger", moment) == ([moment], "")


def test_no_point_is_moved_into_the_future():
    moment = datetime.now(UTC).replace(microsecond=0) + timedelta(days=3) - WEEKS
    assert read("OwnTracks", moment) == ([moment], "")


def test_a_restored_archive_keeps_its_dates():
    assert read("GPSLogger", TRUE - WEEKS, mends_clocks=False) == ([TRUE - WEEKS], "")
