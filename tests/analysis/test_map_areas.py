"""Map squares from the question to their deletion, against a stand-in for their host."""

import os
import shutil
from datetime import timedelta
from importlib import import_module

import numpy as np
import pytest
from django.apps import apps
from django.contrib.gis.geos import LineString
from django.core.files.base import ContentFile
from django.utils import timezone

from analysis import models
from analysis.core.items import TRACK_POINT, Mode, Trip
from analysis.map_areas import downloading
from analysis.map_areas.wanted import find_overlooked_squares, squares_needed
from analysis.rebuild import rebuild
from analysis.schedule import SQUARES
from analysis.store.rows import copy_rows, trip_row
from jobs.models import Job
from jobs.worker import Worker
from roads.mercator import Tile
from roads.models import Square, SquareTile
from roads.squares.archive import Archive
from roads.squares.grid import WORLD
from roads.squares.source import Problem, SourceFailed
from simulation.map_host import map_host
from tests.lifecycle.account import Account, then_jobs
from tests.squares import tiles_in
from together.models import Link
from together.shares import start_sharing

HOME, BEACH = (-31.945, 115.8405), (-31.895, 115.772)
NEW_YEAR_S = 1_767_225_600


def square_at(position, zoom=11):
    return Tile.at(*position, zoom)


class Traveller(Account):
    def stays(self, *positions, first_day=0):
        """A morning at each, on days of its own with two silent ones between."""
        rows = [
            f"{NEW_YEAR_S + (first_day + 3 * number) * 86_400 + second},{lat},{lon}"
            for number, (lat, lon) in enumerate(positions)
            for second in range(0, 4 * 3600, 300)
        ]
        with then_jobs():
            content = ContentFile("\n".join(["time,lat,lon", *rows]).encode(), "days.csv")
            return self.call("post", "imports/", {"file": content}, format="multipart")["id"]

    def says(self, download):
        with then_jobs():
            self.call("put", "map-areas/", {"download": download})
        return self.get("map-areas/")

    def tile(self, position, zoom=15):
        z, x, y = square_at(position, zoom)
        return self.client.get(f"/api/v1/map-areas/tiles/{z}/{x}/{y}.mvt", HTTP_ACCEPT_ENCODING="gzip")

    def held(self):
        return {Tile(*square) for square in self.get("map-areas/tiles/")["squares"] if square[0] == 11}


@pytest.fixture
def host(shared, settings, tmp_path):
    with map_host(shutil.copyfile(shared / "data/tiles/perth.pmtiles", tmp_path / "perth.pmtiles")) as host:
        settings.MAP_SOURCE = host.url
        yield host


@pytest.fixture
def ada(db):
    return Traveller("ada")


@pytest.fixture
def bo(db):
    return Traveller("bo")


def tile_ranges(host):
    """Not the header, which every download begins with."""
    return [asked for asked in host.ranges if asked[0]]


def test_nothing_is_asked_for_before_a_yes_and_whole_squares_after_it(ada, host):
    ada.stays(HOME, BEACH)
    question = ada.get("map-areas/")
    assert ada.tile(HOME).status_code == 204
    assert (question["state"], question["host"], question["download"]) == ("unasked", "127.0.0.1", False)
    assert question["squares"] >= 3
    assert ada.says(False)["state"] == "off"
    assert host.ranges == []

    progress = ada.says(True)

    assert (progress["state"], progress["downloaded"]) == ("done", question["squares"])
    assert ada.held() == {square_at(HOME), square_at(BEACH)}
    in_squares = {tile: data for tile, data in tiles_in(host.archive).items() if tile.within(11) in ada.held()}
    stored = SquareTile.objects.filter(key__gte=4**11)
    assert {Tile.of_key(row.key): bytes(row.gzipped) for row in stored} == in_squares
    assert all(ada.tile(HOME, zoom).content == tiles_in(host.archive)[square_at(HOME, zoom)] for zoom in range(16))
    assert not ada.get("summary/")["analysis_pending"]


def test_a_second_yes_a_rebuild_and_looking_around_ask_for_nothing_more(ada, host):
    ada.stays(HOME)
    ada.says(True)
    host.ranges.clear()

    ada.says(True)
    with then_jobs():
        rebuild(ada.person.pk)

    assert (ada.tile(HOME).status_code, ada.tile(BEACH).status_code) == (200, 204)
    assert host.ranges == []


def test_an_imported_place_gets_its_square_by_itself_and_loses_it_with_the_undo(ada, host):
    ada.says(True)
    ada.stays(HOME)
    holiday = ada.stays(BEACH, first_day=30)
    assert ada.held() == {square_at(HOME), square_at(BEACH)}

    with then_jobs():
        ada.undo_import(holiday)

    assert ada.held() == {square_at(HOME)}


def test_the_square_that_someone_has_just_arrived_in_waits_for_hours(ada, host):
    ada.says(True)
    now_s = int(timezone.now().timestamp())
    with then_jobs():
        ada.post_points("Phone", [(second, BEACH) for second in range(now_s - 3600, now_s, 300)])
    with then_jobs():
        find_overlooked_squares()

    assert host.ranges == []
    assert ada.get("map-areas/")["next_at"] > (timezone.now() + timedelta(minutes=59)).isoformat()
    assert not ada.get("summary/")["analysis_pending"]

    Square.objects.update(due_at=timezone.now())
    with then_jobs():
        find_overlooked_squares()
    assert ada.held() == {square_at(BEACH)}


def test_a_file_as_the_source_has_nothing_to_wait_for(ada, host, settings):
    settings.MAP_SOURCE = str(host.archive)
    ada.says(True)
    now_s = int(timezone.now().timestamp())

    with then_jobs():
        ada.post_points("Phone", [(second, BEACH) for second in range(now_s - 3600, now_s, 300)])

    assert ada.held() == {square_at(BEACH)}


def add_drive(person, day, *positions):
    times_ms = (NEW_YEAR_S + day * 86_400 + 60 * np.arange(len(positions))) * 1000
    track = np.array([(time_ms, *at, 10) for time_ms, at in zip(times_ms, positions, strict=True)], TRACK_POINT)
    trip = Trip(int(times_ms[0]), int(times_ms[-1]), Mode.DRIVE, 9000, track, "UTC", "UTC")
    copy_rows(models.Trip, [trip_row(trip) | {"owner_id": person.pk, "digest": day}])


def test_each_way_round_a_corner_needs_its_square_however_it_is_fitted(ada):
    _, lat, lon, _ = square_at(HOME).bounds
    start, end = (lat + 0.07, lon - 0.07), (lat - 0.01, lon + 0.01)
    corners = (lat + 0.005, lon + 0.005), (lat - 0.005, lon - 0.005)
    for day, corner in enumerate(corners):
        add_drive(ada.person, day, start, corner, end)
    needed = squares_needed(ada.person.pk)

    models.Trip.objects.update(fitted=True, path=LineString(start[::-1], (lon - 0.01, lat + 0.01), srid=4326))

    assert {square for square in needed if square.zoom == 11} == set(map(square_at, (start, end, *corners)))
    assert squares_needed(ada.person.pk) == needed


def test_a_trip_across_the_date_line_needs_both_sides_and_so_does_one_from_before_the_upgrade(ada):
    ends = (-16.8, 179.99), (-16.8, -179.99)
    add_drive(ada.person, 0, *ends)
    needed = squares_needed(ada.person.pk)
    models.Trip.objects.update(squares=[])

    import_module("analysis.migrations.0007_trip_squares").note_squares(apps, None)

    assert squares_needed(ada.person.pk) == needed == {square_at(end, zoom) for end in ends for zoom in (7, 11)}


def test_nothing_is_asked_for_while_an_import_is_under_way(ada, host, workers):
    ada.stays(HOME)
    workers.stop()
    ada.upload("more.csv", b"time,lat,lon\n1700000000,1,2")
    ada.call("put", "map-areas/", {"download": True})

    list(Worker(SQUARES.jobs(ada.person.pk), in_place=True).rounds())

    assert host.ranges == []
    assert SQUARES.jobs(ada.person.pk).exists()
    ada.client.force_login(ada.person)
    assert "Maps follow the analysis" in ada.client.get("/map-areas/").content.decode()


@pytest.mark.parametrize("dates", [{"from": "2026-01-04", "to": "2026-01-04"}, {}])
def test_squares_go_with_the_deletion_itself(ada, host, workers, dates):
    ada.stays(HOME, BEACH)
    ada.says(True)
    workers.stop()

    ada.delete(what="range" if dates else "history", **dates)

    assert ada.held() == ({square_at(HOME)} if dates else set())
    assert not SquareTile.objects.filter(key=square_at(BEACH, 15).key).exists()


def test_a_no_keeps_the_maps_and_a_removal_takes_them(ada, host):
    ada.stays(HOME)
    ada.says(True)
    ada.says(False)
    ada.stays(BEACH, first_day=30)
    assert ada.held() == {square_at(HOME)}

    for _ in range(2):
        assert ada.call("delete", "map-areas/")["size_bytes"] == 0

    assert [row.key for row in Square.objects.all()] == [WORLD.key]


def test_another_person_learns_nothing_from_what_is_held(ada, bo, host):
    def as_bo_sees_it():
        tiles = [bo.tile(HOME, zoom) for zoom in (7, 11, 15)]
        return bo.get("map-areas/"), bo.get("map-areas/tiles/"), [(tile.status_code, tile.content) for tile in tiles]

    bo.stays(HOME)
    before = as_bo_sees_it()
    ada.stays(HOME)
    ada.says(True)

    assert as_bo_sees_it() == before
    assert bo.get(f"names/?lat={HOME[0]}&lon={HOME[1]}") == {"names": []}


def test_a_household_asks_for_a_square_once_and_each_keeps_a_copy(ada, bo, host):
    for person in (ada, bo):
        person.stays(HOME)
    ada.says(True)
    host.ranges.clear()

    assert bo.says(True) == ada.get("map-areas/")

    assert tile_ranges(host) == []
    ada.call("delete", "map-areas/")
    assert bo.tile(HOME).status_code == 200


def test_a_friend_gets_the_map_around_a_shared_position_for_as_long_as_it_is_shared(ada, bo, host):
    ada.stays(HOME, BEACH)
    ada.says(True)
    share = start_sharing(Link.objects.create(inviter=ada.person, invitee=bo.person), ada.person, is_exact=True)
    assert bo.held() == set()

    with then_jobs():
        ada.post_points("Phone", [(int(timezone.now().timestamp()) + 1, BEACH)])

    assert bo.held() == {square_at(BEACH)}
    assert (bo.tile(BEACH).status_code, bo.tile(HOME).status_code) == (200, 204)
    share.delete()
    assert bo.tile(BEACH).status_code == 204


def replace_archive(host):
    os.utime(host.archive, ns=(0, np.random.default_rng(len(host.ranges)).integers(10**18)))
    return 206


@pytest.mark.parametrize(
    ("problem", "mishap"),
    [("gone", lambda _: 404), ("unreachable", lambda _: 503), ("replaced", replace_archive)],
)
def test_a_source_that_fails_midway_gets_a_plain_message_and_another_try(ada, host, workers, problem, mishap):
    ada.stays(HOME, BEACH)
    host.status_for = lambda count: 206 if count < 9 else mishap(host)
    workers.stop()
    ada.call("put", "map-areas/", {"download": True})
    with pytest.raises(SourceFailed):
        list(Worker(SQUARES.jobs(ada.person.pk), in_place=True).rounds())

    progress = ada.get("map-areas/")
    assert (progress["state"], progress["problem"]) == ("retrying", problem)
    assert progress["message"].startswith("The map source")
    assert Job.objects.get(kind=SQUARES.name).failures == 1

    host.status_for = lambda count: 206
    workers.start()
    assert ada.get("map-areas/")["state"] == "done"
    assert ada.held() == {square_at(HOME), square_at(BEACH)}


def test_the_world_comes_with_the_next_try_when_it_alone_failed(ada, host, workers, monkeypatch):
    def all_but_the_world(archive, square, tiles_of=Archive.tiles_of):
        if square == WORLD:
            raise SourceFailed(Problem.UNREACHABLE)
        return tiles_of(archive, square)

    ada.stays(HOME)
    workers.stop()
    ada.call("put", "map-areas/", {"download": True})
    with monkeypatch.context() as patch:
        patch.setattr(downloading, "MOST_AHEAD", 1)
        patch.setattr(Archive, "tiles_of", all_but_the_world)
        with pytest.raises(SourceFailed):
            list(Worker(SQUARES.jobs(ada.person.pk), in_place=True).rounds())
    assert ada.held() == {square_at(HOME)}

    workers.start()

    assert (ada.get("map-areas/")["state"], ada.tile(HOME, 5).status_code) == ("done", 200)


@pytest.mark.parametrize("dates", [{"from": "2026-01-01", "to": "2026-01-01"}, {}])
def test_a_failure_is_forgotten_with_the_history_that_needed_the_squares(ada, host, workers, dates):
    ada.stays(HOME)
    workers.stop()
    host.status_for = lambda count: 503
    ada.call("put", "map-areas/", {"download": True})
    with pytest.raises(SourceFailed):
        list(Worker(SQUARES.jobs(ada.person.pk), in_place=True).rounds())
    host.ranges.clear()

    ada.delete(what="range" if dates else "history", **dates)
    workers.start()

    assert (ada.get("map-areas/")["state"], host.ranges) == ("done", [])


def test_a_download_whose_worker_died_is_still_under_way(ada, host, workers):
    ada.stays(HOME)
    workers.stop()
    ada.call("put", "map-areas/", {"download": True})

    SQUARES.jobs(ada.person.pk).update(failures=1, cause="Interrupted")

    assert (ada.get("map-areas/")["state"], ada.get("summary/")["analysis_pending"]) == ("running", True)


def test_maps_stop_at_the_quota(ada, host, settings):
    ada.stays(HOME)
    settings.QUOTA_FILE_BYTES = 1000

    with pytest.raises(SourceFailed):
        ada.says(True)

    assert ada.get("map-areas/")["problem"] == "no_room"


def test_a_yes_does_not_pass_to_another_host_and_an_admin_can_forbid_it(ada, host, settings):
    ada.says(True)
    settings.MAP_SOURCE = host.url.replace("127.0.0.1", "localhost")
    ada.stays(HOME)
    assert ada.get("map-areas/")["state"] == "unasked"

    settings.MAP_SOURCE = ""
    assert ada.client.put("/api/v1/map-areas/", {"download": True}).status_code == 403
    assert ada.says(False)["state"] == "forbidden"
    assert host.ranges == []


def test_the_squares_come_back_after_a_restore(ada, host):
    ada.stays(HOME)
    ada.says(True)
    Square.objects.all().delete()

    with then_jobs():
        find_overlooked_squares()

    assert ada.held() == {square_at(HOME)}
    assert models.Place.objects.count() == 1
