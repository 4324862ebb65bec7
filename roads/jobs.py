"""Building the regions that were asked for, one at a time, so that each has the memory it was promised."""

import logging
import os
import shutil
from collections.abc import Callable
from pathlib import Path
from uuid import UUID

from django.core.files.storage import default_storage
from django.db import transaction
from django.db.models import F
from django.utils import timezone

from base.locks import session_lock
from roads import files, layout, regions, tiles
from roads.capacity import require_room
from roads.child import build_in_child_process
from roads.download import download
from roads.errors import UnusableExtract
from roads.models import Region

logger = logging.getLogger(__name__)

type Watcher = Callable[[str, float], object]  # Given the step, and the share that is done.

BUILD_LOCK = int.from_bytes(b"road")
MAX_ATTEMPTS = 3
INTERRUPTED = "The build was interrupted. Add the extract again; if this repeats, use a smaller one."
UNEXPECTED = "The build failed unexpectedly. The server's log has the details."


class Superseded(Exception):
    """The region was removed, or another extract was asked for."""


def build_pending() -> None:
    with session_lock(BUILD_LOCK, wait=False) as is_sole:
        # With the lock held, a region marked as running is one whose builder died.
        while is_sole and (region := Region.objects.pending().order_by("requested_at").first()):
            _attempt(region)


def install_extract(extract: Path | str, name: str, watcher: Watcher | None = None) -> Region:
    """Add or replace the region of this name from a file or a URL, here and now. Raises UnusableExtract."""
    with session_lock(BUILD_LOCK, wait=True):
        region = Region.objects.filter(name__iexact=name).first() or Region(name=name)
        build = regions.request_build(region, url=extract if isinstance(extract, str) else "")
        try:
            problem = _attempt(region, extract if isinstance(extract, Path) else None, watcher)
        finally:
            # The caller hears of a failure, so the page need not show it.
            if Region.objects.filter(pk=region.pk, requested_at=region.requested_at).exclude(build=build).exists():
                regions.cancel_build(region)
                regions.discard(build)
    if problem:
        raise UnusableExtract(problem)
    region.refresh_from_db()
    return region


def _attempt(region: Region, extract: Path | None = None, watcher: Watcher | None = None) -> str:
    """Build and install the region's next build. Returns what went wrong, if anything."""
    build = region.next_build
    assert build is not None
    row = Region.objects.filter(next_build=build)

    def report(step: str, share: float) -> None:
        if not row.update(step=step, progress=share):
            raise Superseded
        files.mark_in_use(build)
        if watcher:
            watcher(step, share)

    try:
        if region.attempts >= MAX_ATTEMPTS:
            raise UnusableExtract(INTERRUPTED)
        row.update(state=Region.State.RUNNING, attempts=F("attempts") + 1)
        _make_files(build, extract or region.url, report)
        replaced = _put_in_use(build)
    except Superseded:
        problem = "The region was removed or replaced during the build."
    except UnusableExtract as error:
        problem = str(error)
    except Exception:
        logger.exception("Building region %s failed", region.pk)
        problem = UNEXPECTED
    else:
        files.delete_stored(build, [files.EXTRACT])
        if replaced:
            files.delete_stored(replaced)
        return ""
    row.update(next_build=None, state=Region.State.FAILED, step="", progress=0, message=problem)
    regions.discard(build)
    return problem


def _make_files(build: UUID, source: Path | str, report: Watcher) -> None:
    folder = files.local_folder(build)
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir(parents=True)
    report(Region.Step.FETCH, 0)
    extract = source if isinstance(source, Path) else _fetch(build, source, report)
    require_room(extract, folder)
    build_in_child_process(extract, folder, report)
    (folder / files.EXTRACT).unlink(missing_ok=True)
    for file in layout.FILES:
        report(Region.Step.STORE, 1)
        with (folder / file).open("rb") as content:
            os.fsync(content.fileno())  # From now on it is this machine's copy.
            files.store(build, file, content)


def _fetch(build: UUID, url: str, report: Watcher) -> Path:
    if url:
        extract = files.local_folder(build) / files.EXTRACT
        download(url, extract, lambda share: report(Region.Step.FETCH, share))
        return extract
    if not default_storage.exists(files.stored_name(build, files.EXTRACT)):  # It was a command's own file.
        raise UnusableExtract(INTERRUPTED)
    return files.local_copy(build, files.EXTRACT)


@transaction.atomic
def _put_in_use(build: UUID) -> UUID | None:
    """Returns the build that it replaces."""
    region = Region.objects.select_for_update().filter(next_build=build).first()
    if region is None:
        raise Superseded
    folder, replaced = files.local_folder(build), region.build
    region.build, region.next_build, region.built_at = build, None, timezone.now()
    region.state, region.step = Region.State.DONE, ""
    region.size_bytes = sum((folder / file).stat().st_size for file in layout.FILES)
    region.bounds = tiles.bounds_of(folder / layout.STREET_MAP)
    region.save()
    return replaced
