from zoneinfo import ZoneInfo

import pytest

from ingest.batch import DeviceLabel
from ingest.columns import Kind, Source
from ingest.formats import limits


@pytest.mark.parametrize(
    "table",
    [
        "time,lat,lon,alt\n2031-03-14T05:06:07Z,12.345,-45.678,1234",
        "Zeit;Breite;Länge;Höhe\r14.03.2031 05:06:07;12,345;-45,678;1.234\r",
        'My walk, in March\n\nsep=,\n"Time", "LAT", "Lon (°)", Altitude [m]\n'
        ',,,\n \n3/14/31 5:06:07 AM, 12.345, -45.678, "1,234"\n',
        "date\ttime\ty\tx\televation_ft\n2031/03/14\t05:06:07\t12.345\t-45.678\t4048.5564\t\n",
        "date,time,lat,lon,ele\n47921,05:06:07,12.345,-45.678,1234 m\n",
        "date,time,lat,lon,ele\n2031-03-14 00:00:00,05:06:07,12.345,-45.678,1234\n",
        "time|lat|lon|ele\n47921.2125810185|12.345|-45.678|1234\n",
        "timestamp_ms,latitudeE7,longitudeE7,ele\n1931231167000,123450000,3838187296,1234\n",
        "INDEX,DATE,TIME,LATITUDE N/S,LONGITUDE E/W,HEIGHT\n1,310314,050607,12.345N,45.678W,1234\n",
        "local time,timezone,lat,lon,ele\n2031-03-14 06:06:07,Europe/Berlin,12.345,-45.678,1234\n",
        "Time (UTC+1),lat,N/S,lon,E/W,ele\n2031-03-14 06:06:07,12.345,N,45.678,W,1234\n",
        "timestamp,timezone,lat,lon,ele\n1931231167,Europe/Berlin,12.345,-45.678,1234\n",
        "time lat lon ele\n2031-03-14T05:06:07Z  12.345  -45.678  1234\n",
    ],
)
def test_a_table_reads_the_same_however_it_was_saved(read, table):
    result = read(table)

    assert (result.times, result.positions) == (["2031-03-14T05:06:07"], [(12.345, -45.678)])
    assert result.points.altitude_m[0] == pytest.approx(1234)
    assert not result.skipped


def test_an_ambiguous_date_stops_with_its_line_its_value_and_the_fix(refusal):
    error = refusal("time,lat,lon\n04/04/2031 05:06,1,2\n03/04/2031 05:06,1,2\n")

    assert error.cause == "ambiguous_date"
    assert "03/04/2031 on line 3" in str(error)
    assert "YYYY-MM-DD" in str(error)


@pytest.mark.parametrize(("last", "first"), [("13/04/2031", "2031-04-03"), ("04/13/2031", "2031-03-04")])
def test_a_date_at_the_very_end_settles_the_order(read, monkeypatch, last, first):
    monkeypatch.setattr(limits, "BLOCK_BYTES", 300)

    result = read("time,lat,lon\n" + "03/04/2031 05:06,1,2\n" * 100 + f"{last} 05:06,1,2\n")

    assert result.times == [f"{first}T05:06:00"] * 100 + ["2031-04-13T05:06:00"]


def test_times_without_a_zone_are_utc_unless_one_is_given_and_a_note_says_so(read):
    table = "time,lat,lon\n2031-07-04 05:06:07,1,2\n"

    plain, in_berlin = read(table), read(table, zone=ZoneInfo("Europe/Berlin"))

    assert (plain.times, plain.notes) == (["2031-07-04T05:06:07"], "Times without a time zone were read as UTC.")
    assert in_berlin.times == ["2031-07-04T03:06:07"]
    assert "Europe/Berlin" in in_berlin.notes


def test_movebank_is_always_utc_and_its_outliers_are_skipped(read):
    header = "timestamp,location.long,location.lat,visible,tag.local.identifier,individual.local.identifier\n"
    rows = "2031-03-04 05:06:07.000,2,1,TRUE,7,Leroy\n2031-03-04 05:07:07.000,9,9,FALSE,7,Leroy\n"
    rows += "2031-03-04 05:08,NA,NA,TRUE,7,Leroy\n"

    result = read(header + rows, zone=ZoneInfo("Asia/Tokyo"))

    assert (result.times, result.positions) == (["2031-03-04T05:06:07"], [(1, 2)])
    assert result.devices == [DeviceLabel("", "Leroy")]
    assert result.skipped == {"marked as an outlier": 1, "no position": 1}


@pytest.mark.parametrize(("ids", "tags"), [("1212", ["1", "2", "1", "2"]), ("1234", [""] * 4), ("ab", ["a", "b"])])
def test_an_id_column_names_individuals_unless_it_numbers_the_rows(read, ids, tags):
    rows = "".join(f"{name},{1930367167 + step},1,2\n" for step, name in enumerate(ids))

    assert [device.tag for device in read("id,time,lat,lon\n" + rows).devices] == tags


def test_our_own_columns_come_back_whole(read):
    result = read(
        "time,latitude,longitude,accuracy,altitude,speed,battery,source,kind,device,software\n"
        "2031-03-04T05:06:07.250Z,12.3456789,-45.6789,14,-3.5,0,71,cell,place_centre,'-7001,google\n"
    )

    points = result.points
    assert (result.times, result.positions) == (["2031-03-04T05:06:07.250000"], [(12.3456789, -45.6789)])
    assert [points.accuracy_m, points.altitude_m, points.speed_mps, points.battery_percent] == [14, -3.5, 0, 71]
    assert (points.source[0], points.kind[0]) == (Source.CELL, Kind.PLACE_CENTRE)
    assert result.devices == [DeviceLabel("google", "-7001")]


@pytest.mark.parametrize("block_bytes", [64, 10_000])
def test_a_stray_quote_costs_no_other_row_and_a_cell_may_span_lines(read, monkeypatch, block_bytes):
    monkeypatch.setattr(limits, "BLOCK_BYTES", block_bytes)
    notes = ['"open', "plain", *['"two\nlines"'] * 5, '"open again', "last"]

    result = read("time,lat,lon,note\n" + "".join(f"1930367167,{n + 1},2,{note}\n" for n, note in enumerate(notes)))

    assert result.points.lat_deg.tolist() == list(range(1, 10))
    assert not result.skipped


def test_unquoted_decimal_commas_do_not_shift_into_a_wrong_position(read):
    result = read("time,lat,lon\n1930367167,12,34,45,67\n1930367168,12.34,45.67\n")

    assert (result.positions, result.skipped) == ([(12.34, 45.67)], {"damaged record": 1})


def test_a_short_row_lacks_only_its_last_values(read):
    result = read("time,lat,lon,accuracy\n1930367167,1,2\n1930367168,1\n")

    assert (result.positions, result.skipped) == ([(1, 2)], {"no position": 1})


def test_missing_columns_are_named_beside_those_seen(refusal):
    error = refusal("time,northing,lon\n1,2,3\n")

    assert error.cause == "missing_columns"
    assert "No latitude column was found. The columns are: time, northing, lon." in str(error)


def test_a_table_with_dates_but_no_times_says_what_it_lacks(read):
    assert "time of day (column date" in read("date,lat,lon\n2031-03-04,1,2\n").notes


def test_a_line_and_the_number_of_devices_have_limits(refusal):
    many_devices = "".join(f"1930367167,1,2,d{n}\n" for n in range(limits.MAX_DEVICES + 1))

    assert "a line larger" in str(refusal("time,lat,lon\n" + "1" * (limits.MAX_LINE_BYTES + 1)))
    assert "1,000 devices" in str(refusal("time,lat,lon,device\n" + many_devices))


def test_a_table_whose_text_has_a_brace_is_not_taken_for_a_recorder_file(read):
    assert len(read("time,lat,lon,device\n2031-03-14T05:06:07Z,12.345,-45.678,My phone {2}\n").points) == 1
