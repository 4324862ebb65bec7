import pytest

from ingest.batch import DeviceLabel
from ingest.columns import Kind, Source
from ingest.formats import limits
from ingest.reports import ReportedVisit

WHEN = "2031-03-04T05:06:07Z"
POINT = f'<trkpt lat="1" lon="2"><time>{WHEN}</time></trkpt>'
EXTRAS = {
    "accuracy": 14,
    "speed": 2,
    "battery": 71,
    "source": "cell",
    "kind": "path",
    "device": "a",
    "software": "google",
}


def assert_has_extras(result):
    points = result.points
    assert [points.accuracy_m, points.altitude_m, points.speed_mps, points.battery_percent] == [14, 31, 2, 71]
    assert (points.source[0], points.kind[0], result.devices) == (Source.CELL, Kind.PATH, [DeviceLabel("google", "a")])


def test_gpx_extensions_carry_our_own_extras(read):
    extras = "".join(f"<s:{name}>{value}</s:{name}>" for name, value in EXTRAS.items())
    point = f'<trkpt lat="1" lon="2"><ele>31</ele><time>{WHEN}</time><extensions>{extras}</extensions></trkpt>'

    assert_has_extras(read(f'<gpx xmlns="urn:gpx" xmlns:s="urn:s"><trk><trkseg>{point}</trkseg></trk></gpx>'))


def test_kml_data_carries_our_own_extras(read):
    extras = "".join(f'<Data name="{name}"><value>{value}</value></Data>' for name, value in EXTRAS.items())
    point = f"<TimeStamp><when>{WHEN}</when></TimeStamp><Point><coordinates>2, 1, 31</coordinates></Point>"

    assert_has_extras(read(f"<kml><Placemark><ExtendedData>{extras}</ExtendedData>{point}</Placemark></kml>"))


def test_a_kml_track_pairs_its_runs_even_with_an_undeclared_prefix(read):
    speeds = '<gx:SimpleArrayData name="speed"><gx:value>5</gx:value><gx:value>6</gx:value></gx:SimpleArrayData>'
    runs = f"<when>2031</when><when>{WHEN}</when><gx:coord>9 9</gx:coord><gx:coord>2 1</gx:coord>"

    result = read(f"<kml><Placemark><gx:Track>{runs}<ExtendedData>{speeds}</ExtendedData></gx:Track></Placemark></kml>")

    assert (result.positions, result.points.speed_mps.tolist()) == ([(1, 2)], [6])


def test_a_kml_stay_is_a_named_visit_and_the_cameras_time_is_not_its_own(read):
    span = f"<TimeSpan><begin>{WHEN}</begin><end>2031-03-04T06:06:07Z</end></TimeSpan>"
    view = "<LookAt><TimeSpan><begin>2001-01-01T00:00:00Z</begin></TimeSpan></LookAt>"
    name = "<name><![CDATA[Café & bar]]></name>"

    result = read(f"<kml><Placemark>{name}{span}{view}<Point><coordinates>2,1</coordinates></Point></Placemark></kml>")

    assert result.visits == [ReportedVisit(1930367167_000, 1930370767_000, 1, 2, "Café & bar")]
    assert result.points.kind.tolist() == [Kind.PLACE_CENTRE] * 2


def test_waypoints_count_only_without_a_timed_track(read):
    waypoint = f'<wpt lat="5" lon="6"><time>{WHEN}</time></wpt>'

    assert read(f"<gpx>{waypoint}<trk>{POINT}</trk></gpx>").positions == [(1, 2)]
    assert read(f'<gpx>{waypoint}<trk><trkpt lat="1" lon="2"/></trk></gpx>').positions == [(5, 6)]


def test_a_logger_killed_between_points_loses_none(read):
    assert len(read(f"<gpx><trk><trkseg>{POINT}{POINT}").points) == 2


@pytest.mark.parametrize(
    "data",
    [
        f'\n\n<?xml version="1.0"?><!-- <kml> --><gpx>{POINT}</gpx>',
        f'<?xml version="1.0" encoding="ISO-8859-1"?><gpx><name>Zoë</name>{POINT}</gpx>'.encode("latin-1"),
        f"<gpx><name>Zoë</name>{POINT}</gpx>".encode("latin-1"),
        f"<gpx><name>Fish & chips&nbsp;</name>{POINT}</gpx>",
        f"<gpx><name>Fish & chips</name>{POINT}</gpx>",
    ],
)
def test_sloppy_xml_still_gives_its_track(read, data, monkeypatch):
    monkeypatch.setattr(limits, "BLOCK_BYTES", 60)

    assert read(data).positions == [(1, 2)]


@pytest.mark.parametrize("padding", [0, limits.BLOCK_BYTES])
def test_entities_are_refused(refusal, padding):
    text = f'<!DOCTYPE gpx [{" " * padding}<!ENTITY a "1">]><gpx><name>&a;</name>{POINT}</gpx>'

    assert refusal(text).cause in ("unsupported", "unknown_format")


def test_an_outside_definition_is_never_loaded(read, tmp_path):
    (tmp_path / "own.dtd").write_text('<!ENTITY a "secret">')
    point = f'<trkpt lat="1" lon="2"><time>{WHEN}</time><device>&a;</device></trkpt>'

    result = read(f'<!DOCTYPE gpx SYSTEM "{(tmp_path / "own.dtd").as_uri()}"><gpx>{point}</gpx>')

    assert result.devices == [DeviceLabel("", "&a;")]


def test_nesting_one_element_and_one_track_have_limits(refusal, track, monkeypatch):
    monkeypatch.setattr(limits, "MAX_LINE_BYTES", limits.MB // 2)
    monkeypatch.setattr(limits, "MAX_TRACK_VALUES", 10)

    assert refusal("<gpx>" + "<a>" * 300).cause == "too_deep"
    assert refusal("<gpx><trkpt>" + "<a/>" * (limits.MB // 4)).cause == "too_large"
    assert refusal("<gpx><name>" + "a" * limits.MB * 2).cause == "too_large"
    assert refusal(track("kml", 10)).cause == "too_large"
