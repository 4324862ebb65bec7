import gzip
import zipfile

import pytest

from ingest.formats import limits

OTHER_PRODUCTS = {
    "Takeout/archive_browser.html": "<html></html>",
    "Takeout/Contacts/all.csv": "Name,Phone\nBo,5\n",
    "Takeout/Photos/a.json": '{"title": "a", "geoData": {"latitude": 1, "longitude": 2}, "people": [{"name": "Bo"}]}',
    "Takeout/Notes/empty.txt": "",
}


@pytest.fixture(params=["zipped", "tarred"])
def packed(request):
    return request.getfixturevalue(request.param)


def test_takeout_is_read_by_content_and_other_products_are_passed_over(read, packed, track):
    result = read(packed(OTHER_PRODUCTS | {"Takeout/Historique des positions/Données": track("records", 3)}))

    assert (len(result.points), result.notes, result.skipped) == (3, "", {})


def test_a_takeout_without_a_history_says_how_to_export_from_the_phone(read, packed):
    assert "On Android: Settings" in read(packed(OTHER_PRODUCTS)).notes


def test_an_archive_of_other_things_is_refused(refusal, packed):
    assert refusal(packed({"a.txt": "Hello"})).cause == "unknown_format"


def test_one_unreadable_member_is_named_and_does_not_lose_the_others(read, refusal, packed, track):
    broken = {"../../broken.gpx": "<gpx><trk"}

    result = read(packed(broken | {"good.gpx": track("gpx", 3)}))

    assert len(result.points) == 3
    assert result.notes.startswith("broken.gpx: The file is cut short")
    assert str(refusal(packed(broken))) == result.notes


def test_a_download_that_broke_off_keeps_what_arrived(read, packed, track):
    whole = packed({"first.gpx": track("gpx", 3), "second.csv": track("csv", 8000)})

    result = read(whole[: len(whole) // 2], "takeout")

    assert 2000 < len(result.points) < 5000
    assert "takeout is cut short" in result.notes


def test_members_may_be_packed_themselves(read, zipped, track):
    inner = {"a.gpx.gz": gzip.compress(track("gpx", 2).encode()), "b.kmz": zipped({"doc.kml": track("kml", 3)})}

    assert len(read(zipped(inner)).points) == 5


def test_a_member_can_be_read_twice(read, packed, monkeypatch):
    monkeypatch.setattr(limits, "BLOCK_BYTES", 300)
    table = "time,lat,lon\n" + "03/04/2031 05:06,1,2\n" * 100 + "13/04/2031 05:06,1,2\n"

    assert len(read(packed({"a.csv": table, "b.csv": table})).points) == 202


def test_a_workbook_and_an_unusual_compression_say_what_to_do(refusal, zipped, track):
    assert "Save the sheet as CSV" in str(refusal(zipped({"xl/workbook.xml": "<workbook/>"})))
    assert "Unpack it" in str(refusal(zipped({"a.csv": track("csv", 3)}, zipfile.ZIP_BZIP2)))


def test_nesting_has_a_limit(read, refusal, track):
    data = track("csv", 3).encode()
    for _ in range(limits.MAX_ARCHIVE_DEPTH):
        data = gzip.compress(data)

    assert len(read(data).points) == 3
    assert refusal(gzip.compress(data)).cause == "too_deep"


def test_the_number_of_members_has_a_limit(refusal, packed, monkeypatch):
    monkeypatch.setattr(limits, "MAX_MEMBERS", 5)

    assert "more than 5 files" in str(refusal(packed({f"{number}.txt": "a" for number in range(6)})))


def test_the_unpacked_size_has_a_limit_that_counts_passed_over_members_too(refusal, packed, track, monkeypatch):
    monkeypatch.setattr(limits, "MAX_UNPACKED_BYTES", limits.MB)

    error = refusal(packed({"zeros": "\0" * 2 * limits.MB, "good.gpx": track("gpx", 3)}))

    assert error.cause == "too_large"
    assert "unpacks to more than 1 MB" in str(error)
