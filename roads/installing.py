"""From the extract that was asked for to a region in use."""

import logging
import os
import shutil
from collections.abc import Callable
from contextlib import closing
from functools import partial
from pathlib import Path
from uuid import UUID

from django.db import InterfaceError, OperationalError, transaction
from django.utils import timezone

from jobs.kinds import Turns, in_thread
from jobs.worker import do_now
from roads import files, layout, regions
from roads.capacity import require_room
from roads.child import build_in_child_process
from roads.download import download
from roads.extracts import UnusableExtract
from roads.models import Region

logger = logging.getLogger(__name__)

type TellStep = Callable[[str, float], object]  # Given the step, and the share that is done.

UNEXPECTED = "The build failed unexpectedly. The server's log has the details."


class Superseded(Exception):
    """The region was removed, or another extract was asked for."""


def install_extract(extract: Path | str, name: str, watcher: Callable[[Region], object] | None = None) -> Region:
    """Add or replace the region of this name from a file or a URL, and wait for it. Raises UnusableExtract."""
    region = Region.objects.filter(name__iexact=name).first() or Region(name=name)
    if isinstance(extract, str):
        build = regions.request_build(region, url=extract)
    else:
        try:
            with extract.open("rb") as upload:
                build = regions.request_build(region, upload=upload)
        except OSError as error:
            raise UnusableExtract(f"{extract}: {error.strerror}.") from None
    ours = Region.objects.filter(pk=region.pk, requested_at=region.requested_at)
    try:
        with closing(do_now(regions.BUILDING.jobs(None).filter(subject=region.pk))) as rounds:
            for _ in rounds:
                if watcher and (now := ours.filter(state=Region.State.RUNNING).first()):
                    watcher(now)
    finally:
        # The caller hears of a failure, so the page need not show it.
        if unbuilt := ours.exclude(build=build).first():
            regions.cancel_build(region)
            regions.discard(build)
    if not ours.filter(build=build).exists():
        raise UnusableExtract(unbuilt.message if unbuilt else "The region was removed or replaced during the build.")
    return ours.get()


def build_next(region: Region) -> Turns:
    """Build and install the region's next build."""
    build = region.next_build
    assert build is not None

    def show(step: str, share: float) -> None:
        if not Region.objects.filter(next_build=build).update(state=Region.State.RUNNING, step=step, progress=share):
            raise Superseded
        files.mark_in_use(build)

    try:
        yield from in_thread(partial(_make_files, build, region.url), show)
        replaced = _put_in_use(build)
    except Superseded:
        regions.discard(build)
    except UnusableExtract as error:
        regions.fail(build, str(error))
    except (OperationalError, InterfaceError):
        raise  # Outages pass, and the job is tried again.
    except Exception:
        logger.exception("Building region %s failed", region.pk)
        regions.fail(build, UNEXPECTED)
    else:
        files.delete_stored(build, [files.EXTRACT])
        if replaced:
            files.delete_stored(replaced)


def _make_files(build: UUID, url: str, report: TellStep) -> None:
    folder = files.local_folder(build)
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir(parents=True)
    report(Region.Step.FETCH, 0)
    extract = _fetch(build, url, report)
    require_room(extract, folder)
    build_in_child_process(extract, folder, report)
    (folder / files.EXTRACT).unlink(missing_ok=True)
    for file in layout.FILES:
        report(Region.Step.STORE, 1)
        with (folder / file).open("rb") as content:
            os.fsync(content.fileno())  # From now on it is this machine's copy.
            files.store(build, file, content)


def _fetch(build: UUID, url: str, report: TellStep) -> Path:
    if url:
        extract = files.local_folder(build) / files.EXTRACT
        download(url, extract, lambda share: report(Region.Step.FETCH, share))
        return extract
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
    region.bounds = layout.bounds_of(folder / layout.STREET_MAP)
    region.save()
    return replaced
