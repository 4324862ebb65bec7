import numpy as np
import pytest

from analysis.core.geo import distance_m
from ingest.columns import Points, Source
from ingest.formats import read_file
from simulation import (
    LOGGER,
    MIXED,
    TAVEUNI,
    THRIFTY,
    Person,
    Town,
    files,
    live,
    record,
    truth_of,
    write_csv,
    write_gpx,
    write_records,
)


def errors_m(life, points):
    return distance_m(points.lat_deg, points.lon_deg, *life.positions(points.time_ms))


def test_a_seed_fixes_the_recording(life):
    first, again, other = (record(life, THRIFTY, seed).points.lat_deg[:100] for seed in (1, 1, 2))

    assert (first == again).all()
    assert (first != other).any()


@pytest.mark.parametrize(("source", "share"), [(Source.GPS, 0.17), (Source.WIFI, 0.57), (Source.CELL, 0.26)])
def test_each_source_has_its_share_and_an_honest_accuracy(life, source, share):
    points = record(life, MIXED.faultless()).points
    its = points[points.source == source]

    assert len(its) / len(points) == pytest.approx(share, abs=0.02)
    assert 0.55 < (errors_m(life, its) < its.accuracy_m).mean() < 0.9


def test_cell_fixes_stick_to_towers(life):
    points = record(life, MIXED.faultless()).points
    lat_deg = points.lat_deg[points.source == Source.CELL]

    assert (np.diff(lat_deg) == 0).mean() > 0.5


def test_the_bad_points_are_those_far_from_the_truth(life):
    recording = record(life, LOGGER.every(120))
    points = recording.points

    assert ((errors_m(life, points) > 500) | (points.time_ms < life.start_ms) == recording.is_bad).all()
    assert recording.is_bad.sum() > 50
    assert (np.diff(points.time_ms) > 0).all()


def test_a_thrifty_phone_dozes_during_visits_and_is_off_in_flight(life):
    time_ms = record(life, THRIFTY.faultless()).points.time_ms

    def per_hour(items):
        spans_ms = np.array([(item.start_ms, item.end_ms) for item in items])
        return np.diff(np.searchsorted(time_ms, spans_ms)).sum() / np.diff(spans_ms).sum() * 3_600_000

    assert per_hour(life.visits) < 3
    assert per_hour(life.commutes) > 30
    assert per_hour(life.flights) == 0


def test_points_stay_near_the_truth_across_the_date_line(monday):
    life = live(Town(1, TAVEUNI), Person(1), monday, 14)
    points = record(life, MIXED.faultless()).points

    assert -180 <= points.lon_deg.min() < -179.9 < 179.9 < points.lon_deg.max() <= 180
    assert errors_m(life, points).max() < 3000


@pytest.mark.parametrize("write", [write_csv, write_gpx, write_records])
def test_the_product_reads_each_file_back(life, tmp_path, monkeypatch, write):
    monkeypatch.setattr(files, "CHUNK_POINTS", 128)
    points = record(life, THRIFTY.faultless()).points[:300]
    write(points, tmp_path / "life")

    with (tmp_path / "life").open("rb") as stream:
        read = Points.concatenate([batch.points for batch in read_file(stream, "life")])

    assert read.time_ms.tolist() == points.time_ms.tolist()
    assert read.position_hash().tolist() == points.position_hash().tolist()


def test_the_truth_keeps_homes_and_workplaces_out_of_the_places(life):
    truth = truth_of(life, record(life, THRIFTY))

    assert [(flight["from"], flight["to"]) for flight in truth["flights"]] == [("ORY", "LIS"), ("LIS", "ORY")]
    assert truth["moved_on"].startswith("2026-03-21")
    assert {commute["route"] for commute in truth["commutes"]} == set(truth["routes"])
    assert len(truth["places"]) > 8
    assert not any(anchor in truth["places"] for anchor in truth["homes"] + truth["works"])
