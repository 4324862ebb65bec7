from dataclasses import replace

import pytest

from ingest.columns import Kind, Points
from ingest.reports import ReportedTrip, ReportedVisit
from tests.analysis.core.grid import DRIVE, Track, at, errand, grid, minutes, modes, off_m, timeline_of, total_m

VISITS = [
    ReportedVisit(at(0), at(61), *grid(20), label="home"),
    ReportedVisit(at(67), at(125), *grid(5400, 150), name="Grand Marché"),
    ReportedVisit(at(133), at(191), *grid(20), label="home"),
]
TRIPS = [ReportedTrip(at(61), at(67), "rail", 6100), ReportedTrip(at(125), at(133), "drive", 6300)]


def export(visits):
    """An on-device export's points: each visit's centre, at its start and end."""
    rows = [(time_ms, visit.lat_deg, visit.lon_deg) for visit in visits for time_ms in (visit.start_ms, visit.end_ms)]
    return Points.of(*zip(*rows, strict=True), kind=Kind.PLACE_CENTRE)


def google_only(visits, trips):
    return timeline_of(export(visits), reported_visits=visits, reported_trips=trips)


def test_an_export_with_no_fixes_gives_what_google_showed():
    timeline = google_only(VISITS, TRIPS)
    assert [minutes(visit) for visit in timeline.visits] == [minutes(visit) for visit in VISITS]
    assert [(visit.reported_name, visit.reported_label) for visit in timeline.visits[:2]] == [
        ("", "home"),
        ("Grand Marché", ""),
    ]
    assert [(trip.mode, trip.distance_m) for trip in timeline.trips] == [("rail", 6100), ("drive", 6300)]


def test_a_reported_visit_may_be_shorter_or_longer_than_any_we_would_find():
    visits = [ReportedVisit(at(0), at(4), *grid(0)), ReportedVisit(at(10), at(5000), *grid(3000))]
    assert [minutes(visit) for visit in google_only(visits, []).visits] == [(0, 4), (10, 5000)]


def test_a_reported_round_trip_survives_with_no_point_along_it():
    timeline = google_only([VISITS[0], VISITS[2]], [ReportedTrip(at(61), at(133), "walk", 5000)])
    assert (len(timeline.visits), modes(timeline), total_m(timeline)) == (2, ["walk"], 5000)


def test_two_copies_of_the_reports_count_once():
    visits = sorted([*VISITS, *(replace(visit, end_ms=visit.end_ms + 400) for visit in VISITS)])
    trips = sorted([*TRIPS, *(replace(trip, start_ms=trip.start_ms + 400) for trip in TRIPS)])
    timeline = google_only(visits, trips)
    assert (len(timeline.visits), total_m(timeline)) == (3, 12_400)


def test_beside_real_fixes_reports_only_add_names_labels_and_modes():
    alone = timeline_of(errand(seed=1))
    path = Track(60, minute=61).go(5400, 300, DRIVE).points(kind=Kind.PATH, accuracy_m=float("nan"))
    google = Points.concatenate([export(VISITS), path])
    both = timeline_of(errand(seed=1), google, reported_visits=VISITS, reported_trips=TRIPS)
    assert [minutes(visit) for visit in both.visits] == [pytest.approx(minutes(visit), abs=1) for visit in alone.visits]
    assert total_m(both) == pytest.approx(total_m(alone), rel=0.001)
    assert off_m(both.visits[1], 5400) < 5
    assert (both.visits[1].reported_name, modes(both)) == ("Grand Marché", ["rail", "drive"])


def test_reports_fill_a_silence_of_the_fixes():
    phone = Track().stay(50).silence(90).stay(50)
    timeline = timeline_of(phone, export(VISITS), reported_visits=VISITS, reported_trips=TRIPS)
    assert [visit.reported_name for visit in timeline.visits] == ["", "Grand Marché", ""]
    assert modes(timeline) == ["rail", "drive"]


def test_a_report_that_the_fixes_contradict_is_ignored():
    timeline = timeline_of(
        Track().go(90_000, 0, DRIVE), reported_visits=[ReportedVisit(at(20), at(50), *grid(0, 9000))]
    )
    assert timeline.visits == []


def test_a_reported_mode_that_the_speed_rules_out_is_ignored():
    timeline = timeline_of(errand(), reported_trips=[ReportedTrip(at(60), at(66), "walk")])
    assert modes(timeline) == ["drive", "drive"]


def test_a_tablets_fixes_at_home_do_not_outrank_the_phones_reported_day():
    timeline = timeline_of(Track(61).stay(191), export(VISITS), reported_visits=VISITS, reported_trips=TRIPS)
    assert [visit.reported_name for visit in timeline.visits] == ["", "Grand Marché", ""]
