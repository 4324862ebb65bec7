"""Asking for a region, and removing one. `roads.installing` does the work."""

import re
import shutil
from pathlib import PurePosixPath
from typing import IO
from urllib.parse import unquote, urlsplit
from uuid import UUID, uuid4

from django.db import transaction
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from jobs.kinds import Kind, Run, Turns
from roads import files
from roads.models import MAX_NAME_LENGTH, Region

FILE_NAME_ENDING = re.compile(r"(-latest|-\d{6})?(\.(osm|xml|pbf|gz|bz2))*$", re.IGNORECASE)
REQUEST_FIELDS = ["name", "next_build", "url", "requested_at", "state", "step", "progress", "message"]


INTERRUPTED = "The build was interrupted. Add the extract again; if this repeats, use a smaller one."


def _work(run: Run) -> Turns:
    from roads.installing import build_next

    tidy_local_copies()
    if region := Region.objects.pending().filter(pk=run.subject).first():
        yield from build_next(region)


def _give_up(run: Run) -> None:
    for build in Region.objects.pending().filter(pk=run.subject).values_list("next_build", flat=True):
        fail(build, INTERRUPTED)
    BUILDING.cancel(None, run.subject)


# The server's own work, and so done one region at a time: each has the memory that it was promised.
BUILDING = Kind("region", _("Building a region"), _work, _give_up)


def name_from(file_name: str = "", url: str = "") -> str:
    """For example, New Zealand from new-zealand-latest.osm.pbf."""
    stem = FILE_NAME_ENDING.sub("", PurePosixPath(file_name or unquote(urlsplit(url).path)).name)
    words = re.findall(r"[^\W_]+", stem)
    return " ".join(word[0].upper() + word[1:] for word in words)[:MAX_NAME_LENGTH] or "Region"


def request_build(region: Region, *, url: str = "", upload: IO[bytes] | None = None) -> UUID:
    """Queue a new or an existing region's next build, in place of any that is waiting or under way."""
    build = uuid4()
    try:
        if upload is not None:
            files.store(build, files.EXTRACT, upload)
        with transaction.atomic():
            superseded = Region.objects.select_for_update().filter(pk=region.pk).first()
            region.next_build, region.url, region.requested_at = build, url, timezone.now()
            region.state, region.step, region.progress = Region.State.QUEUED, "", 0
            region.message = ""
            region.save(update_fields=REQUEST_FIELDS if region.pk else None)
            BUILDING.request(None, region.pk)
    except BaseException:
        discard(build)
        raise
    if superseded and superseded.next_build:
        files.delete_stored(superseded.next_build)
    return build


def cancel_build(region: Region) -> None:
    """Give up on the latest extract. A region that has no earlier one goes with it."""
    with transaction.atomic():
        current = Region.objects.select_for_update().filter(pk=region.pk).first()
        rows = Region.objects.filter(pk=region.pk)
        rows.installed().update(next_build=None, state=Region.State.DONE, step="", progress=1, message="")
        rows.filter(build=None).delete()
    if current and current.next_build:
        files.delete_stored(current.next_build)


def remove(region: Region) -> None:
    """A build under way notices that its row is gone, and stops."""
    with transaction.atomic():
        current = Region.objects.select_for_update().filter(pk=region.pk).first()
        Region.objects.filter(pk=region.pk).delete()
    for build in filter(None, (current.build, current.next_build) if current else ()):
        files.delete_stored(build)


def fail(build: UUID | None, problem: str) -> None:
    assert build is not None
    failed = {"next_build": None, "state": Region.State.FAILED, "step": "", "progress": 0, "message": problem}
    Region.objects.filter(next_build=build).update(**failed)
    discard(build)


def discard(build: UUID) -> None:
    """Delete all trace of a build that was never in use."""
    files.delete_stored(build)
    shutil.rmtree(files.local_folder(build), ignore_errors=True)


def tidy_local_copies() -> None:
    files.keep_only_copies_of(_wanted_builds())


def tidy_storage() -> None:
    files.delete_stray_files(_wanted_builds())


def _wanted_builds() -> list[UUID]:
    return [build for pair in Region.objects.values_list("build", "next_build") for build in pair if build]
