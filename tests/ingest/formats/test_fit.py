import struct

from fitdecode.utils import compute_crc

ACTIVITY, COURSE = 4, 6
INSTANT = 1930367167 - 631065600  # FIT counts from 1989-12-31.
NO_POSITION = 0x7FFFFFFF
FIX = (INSTANT, 2**29, -(2**30))  # 45° N, 90° W


def fit_file(file_type, records, ending=b""):
    file_id = struct.pack("<BBBHB3B", 0x40, 0, 0, 0, 1, 0, 1, 0) + bytes([0, file_type])
    definition = struct.pack("<BBBHB9B", 0x40, 0, 0, 20, 3, 253, 4, 0x86, 0, 4, 0x85, 1, 4, 0x85)
    body = file_id + definition + b"".join(struct.pack("<BIii", 0, *record) for record in records) + ending
    data = struct.pack("<BBHI4s", 12, 16, 100, len(body), b".FIT") + body
    return data + struct.pack("<H", compute_crc(data))


def test_semicircles_become_degrees_and_uptime_is_no_date(read):
    result = read(fit_file(ACTIVITY, [FIX, (INSTANT, NO_POSITION, NO_POSITION), (500, 1000, 1000)]))

    assert (result.times, result.positions) == (["2031-03-04T05:06:07"], [(45, -90)])
    assert result.skipped == {"no position": 1, "no usable time": 1}


def test_a_course_gives_no_points_but_an_activity_chained_to_it_does(read):
    course = fit_file(COURSE, [FIX] * 3)

    assert "planned course" in read(course).notes
    assert len(read(course + fit_file(ACTIVITY, [FIX])).points) == 1


def test_a_file_that_ends_early_keeps_its_points(read):
    result = read(fit_file(ACTIVITY, [FIX] * 3)[:-5])

    assert len(result.points) == 2
    assert "cut short" in result.notes
