import os
import re
import shutil
from contextlib import suppress
from io import StringIO
from uuid import uuid4

import pytest
from django.core.files.base import ContentFile
from django.core.files.storage import default_storage
from django.core.management import CommandError, call_command

from jobs.tasks import sweep, work_in_place
from jobs.worker import FAILED_AFTER
from roads import capacity, files, installing, layout, regions
from roads.extracts import UnusableExtract
from roads.installed import installed_atlas, roads_version
from roads.models import Region
from roads.tasks import tidy_local_copies, tidy_region_storage
from tests.roads.town import at, reaches, town
from tests.workers import skip_back_offs

pytestmark = pytest.mark.django_db


class Killed(BaseException):
    """Nothing catches it, as nothing runs after a kill."""


def raising(error):
    def fail():
        raise error

    return fail


def queue(region):
    regions.request_build(region, upload=ContentFile(town().xml()))
    return region


def files_of(region):
    region.refresh_from_db()
    return sorted(f"{region.build}_{file}" for file in layout.FILES)


def test_the_command_builds_a_region_that_another_machine_can_use(extract, settings):
    out, progress = StringIO(), StringIO()

    call_command("roads", extract, stdout=out, stderr=progress)
    shutil.rmtree(settings.CACHE_DIR)

    assert out.getvalue().startswith("Added Seaside Town")
    assert re.match(r" *\d+% \w", progress.getvalue())
    assert installed_atlas(0).route([(*at(0, 0), 10), (*at(900, 0), 10)], "drive") is not None


def test_the_command_replaces_the_region_of_the_same_name(region, extract, web_server, kept_files):
    web_server.replies["/seaside.osm"] = (200, {}, extract.read_bytes())
    out = StringIO()

    call_command("roads", f"{web_server.url}/seaside.osm", stdout=out, stderr=StringIO())

    assert out.getvalue().startswith("Replaced Seaside")
    assert kept_files("files") == files_of(region)


@pytest.mark.parametrize(("content", "cause"), [(town().xml()[:-200], "damaged"), (None, "No such file")], ids=range(2))
def test_a_failed_command_leaves_nothing_behind(tmp_path, kept_files, content, cause):
    if content:
        (tmp_path / "town.osm").write_bytes(content)

    with pytest.raises(CommandError, match=cause):
        call_command("roads", tmp_path / "town.osm", stderr=StringIO())

    assert (Region.objects.count(), kept_files("files"), kept_files("cache")) == (0, [], [])


def test_the_old_extract_serves_until_the_new_one_is_built(region, quick_builds, kept_files):
    before, during = roads_version(), []
    quick_builds.append(lambda: during.extend([roads_version(), reaches(installed_atlas(0), 500, 700)]))
    queue(region)

    work_in_place()

    assert during == [before, True]
    assert roads_version() not in ("", before)
    assert kept_files("files") == files_of(region)


@pytest.mark.parametrize(
    ("error", "message"), [(UnusableExtract("Torn."), "Torn."), (OSError(), installing.UNEXPECTED)]
)
def test_a_failed_replacement_keeps_the_old_extract(region, quick_builds, kept_files, error, message):
    before = roads_version(), kept_files("files"), kept_files("cache")
    quick_builds.append(raising(error))
    queue(region)

    work_in_place()

    region.refresh_from_db()
    assert (region.state, region.message) == ("failed", message)
    assert (roads_version(), kept_files("files"), kept_files("cache")) == before


def test_what_will_not_fit_is_not_started(quick_builds, monkeypatch):
    monkeypatch.setattr(capacity, "free_memory_bytes", lambda: 10**6)
    quick_builds.append(raising(Killed()))
    queue(Region(name="Seaside"))

    work_in_place()

    assert "of memory" in Region.objects.get().message


@pytest.mark.parametrize(("kills", "state"), [(FAILED_AFTER - 1, "done"), (FAILED_AFTER, "failed")])
def test_a_killed_build_is_taken_up_again_but_not_for_ever(quick_builds, kills, state):
    queue(Region(name="Seaside"))
    quick_builds.extend([raising(Killed())] * kills)
    while Region.objects.pending().exists():
        skip_back_offs()
        with suppress(Killed):
            work_in_place()

    assert Region.objects.get().state == state


@pytest.mark.parametrize("stop", [regions.remove, regions.cancel_build])
def test_a_build_that_is_stopped_leaves_nothing_behind(quick_builds, kept_files, stop):
    region = queue(Region(name="Seaside"))
    quick_builds.append(lambda: stop(region))

    work_in_place()

    assert (Region.objects.count(), kept_files("files"), kept_files("cache"), roads_version()) == (0, [], [], "")


def test_a_newer_extract_takes_over_from_one_being_built(quick_builds, kept_files):
    region, newer = queue(Region(name="Seaside")), []
    quick_builds.append(lambda: newer.append(queue(region).next_build))

    work_in_place()

    assert kept_files("files") == files_of(region)
    assert [region.build] == newer


def test_leftovers_go_once_they_are_old_and_a_regions_own_files_stay(region, kept_files):
    old, fresh = uuid4(), uuid4()
    for build in (old, fresh):
        files.store(build, layout.GRAPH, ContentFile(b"left"))
        files.local_copy(build, layout.GRAPH)
    for build in (old, region.build):
        os.utime(files.local_folder(build), (0, 0))
        os.utime(default_storage.path(files.stored_name(build, layout.GRAPH)), (0, 0))

    tidy_local_copies()
    tidy_region_storage()

    assert [files.local_folder(build).exists() for build in (old, fresh, region.build)] == [False, True, True]
    assert set(kept_files("files")) == {*files_of(region), f"{fresh}_{layout.GRAPH}"}


def test_storage_need_not_be_a_folder(quick_builds, settings):
    settings.STORAGES = {**settings.STORAGES, "default": {"BACKEND": "django.core.files.storage.InMemoryStorage"}}
    queue(Region(name="Seaside"))

    work_in_place()
    shutil.rmtree(settings.CACHE_DIR)

    assert installed_atlas(0).names_near(*at(100, 20), 10)[0].text == "7 Shore Road"


def test_the_sweep_builds_a_region_whose_wake_up_was_lost(quick_builds, django_capture_on_commit_callbacks):
    queue(Region(name="Seaside"))

    with django_capture_on_commit_callbacks(execute=True):
        sweep()

    assert not Region.objects.pending().exists()
    assert Region.objects.get().build is not None
