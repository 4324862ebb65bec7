"""The job that copies a person's squares. Threads do the waiting, and each turn stores what they have brought."""

import shutil
from collections.abc import Callable, Iterator
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from contextlib import contextmanager
from hashlib import sha256
from itertools import islice
from time import monotonic, sleep
from typing import NamedTuple

from django.conf import settings
from django.db import transaction
from django.utils import timezone

from analysis.map_areas.wanted import choice_of, may_download
from analysis.schedule import News, is_catching_up, tell
from ingest.quota import files_usage
from jobs.kinds import NotYet, Run, Turns, in_thread
from roads.download import MOST_CONNECTIONS
from roads.mercator import Tile
from roads.models import MapChoice, Square
from roads.squares import stored
from roads.squares.archive import Archive
from roads.squares.copying import shuffled
from roads.squares.grid import WORLD
from roads.squares.source import Problem, SourceFailed, source_at

CATCHING_UP_S = 1.0
LOOK_IN_EVERY_S = 0.05
MOST_AHEAD = 2 * MOST_CONNECTIONS  # Squares in memory, so that the line stays busy during another job's turn.
SPARE_DISK_BYTES = 1_000_000_000  # Maps must never crowd out points.


class Copied(NamedTuple):
    tiles: dict[Tile, bytes]
    took_s: float


def download(run: Run) -> Turns:
    if not may_download(choice_of(run.owner_id)):
        return
    choice = MapChoice.objects.filter(owner_id=run.owner_id)
    if row_ids := _due_squares(run.owner_id):
        # The latest days are analysed first, and home is in those. So nothing is asked for until all is known.
        if is_catching_up(run.owner_id):
            raise NotYet(CATCHING_UP_S)
        try:
            archive = yield from in_thread(lambda _: Archive(source_at(settings.MAP_SOURCE)), lambda: None)
            choice.update(problem="")
            yield from _copy(run, archive, row_ids)
        except SourceFailed as failure:
            choice.update(problem=failure.problem)
            tell(run.owner_id, News.SQUARES_CHANGED)
            raise
    choice.update(problem="")
    tell(run.owner_id, News.SQUARES_CHANGED, News.BACKLOG_DONE)


def _due_squares(owner_id: int) -> dict[Tile, int]:
    """With their rows' ids. The world comes last, so it may be all that an earlier attempt left."""
    rows = stored.rows_of(owner_id)
    due = {Tile.of_key(key): pk for key, pk in rows.filter(due_at__lte=timezone.now()).values_list("key", "pk")}
    if due or rows.exclude(copy=None).exists():
        world, _ = Square.objects.get_or_create(owner=None, key=WORLD.key)
        if not world.size_bytes:
            due[WORLD] = world.pk
    return due


def _copy(run: Run, archive: Archive, row_ids: dict[Tile, int]) -> Turns:
    edition = sha256(f"{settings.MAP_SOURCE} {archive.edition}".encode()).hexdigest()[:16]
    # Looked up as late as can be: one whose history has just been deleted must not be asked for.
    waiting = (square for square in shuffled(row_ids) if Square.objects.filter(pk=row_ids[square]).exists())
    under_way: dict[Future[Copied], Tile] = {}
    with _threads() as start:
        while True:
            for square in islice(waiting, MOST_AHEAD - len(under_way)):
                under_way[start(_copier(archive, square, edition))] = square
            if not under_way:
                return
            done = wait(under_way, timeout=0, return_when=FIRST_COMPLETED).done
            for outcome in sorted(done, key=lambda outcome: outcome.exception() is not None):
                _store(run, row_ids[under_way.pop(outcome)], outcome.result(), edition)
            yield None if done else LOOK_IN_EVERY_S


@contextmanager
def _threads() -> Iterator[Callable[[Callable[[], Copied]], Future[Copied]]]:
    pool = ThreadPoolExecutor(MOST_CONNECTIONS)
    try:
        yield pool.submit
    finally:
        pool.shutdown(wait=False, cancel_futures=True)


def _copier(archive: Archive, square: Tile, edition: str) -> Callable[[], Copied]:
    """The source is asked for a square only once, or it would see which ones a whole household has in common.

    A copy from someone else's takes as long as theirs did, and fails when the source does, so it gives nothing away.
    """
    twin = Square.objects.filter(key=square.key, edition=edition).values_list("pk", "took_s", "size_bytes").first()
    tiles = stored.tiles_in(twin[0]) if twin else {}

    def copy() -> Copied:
        began_s = monotonic()
        if not twin or sum(map(len, tiles.values())) != twin[2]:
            return Copied(archive.tiles_of(square), monotonic() - began_s)
        archive.check()
        sleep(max(began_s + twin[1] - monotonic(), 0))
        return Copied(tiles, twin[1])

    return copy


@transaction.atomic
def _store(run: Run, row_id: int, copied: Copied, edition: str) -> None:
    room_bytes = files_usage(run.owner_id).left
    if settings.DATA_DIR.is_dir():
        room_bytes = min(room_bytes, shutil.disk_usage(settings.DATA_DIR).free - SPARE_DISK_BYTES)
    if sum(map(len, copied.tiles.values())) > room_bytes:
        raise SourceFailed(Problem.NO_ROOM)
    stored.store(row_id, copied.tiles, edition, copied.took_s)
    run.note_lasting_progress()
    tell(run.owner_id, News.TIMELINE_UPDATED)
