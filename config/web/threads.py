"""The threads in which Django runs: shared out fairly, and there only while they are in use."""

import asyncio
import ctypes
import threading
import weakref
from collections.abc import AsyncIterator, Callable, Hashable
from contextlib import asynccontextmanager, suppress
from queue import Empty, SimpleQueue
from typing import Any

from django.db.backends.base.base import BaseDatabaseWrapper

from base.locks import limit_lock_waits

IDLE_THREAD_S = 15
LOCK_WAIT_MS = 5000

type Call = tuple[Callable[[], Any], asyncio.Future[Any]]


class Lane:
    """Lets so many through at once, and fewer of one caller. The rest of a caller's wait behind their own."""

    def __init__(self, *, in_all: int, per_caller: int) -> None:
        self.in_all = asyncio.Semaphore(in_all)
        self.per_caller = per_caller
        self.callers: weakref.WeakValueDictionary[Hashable, asyncio.Semaphore] = weakref.WeakValueDictionary()

    @asynccontextmanager
    async def turn(self, caller: Hashable) -> AsyncIterator[None]:
        async with self.callers.setdefault(caller, asyncio.Semaphore(self.per_caller)), self.in_all:
            yield

    async def run[T](self, caller: Hashable, function: Callable[[], T]) -> T:
        async with self.turn(caller):
            return await _in_a_thread(function)


_idle: list[SimpleQueue[Call]] = []  # The inbox of each idle thread. The last is used first, so that the others end.


def _in_a_thread[T](function: Callable[[], T]) -> asyncio.Future[T]:
    """The standard executors never end a thread, and each of ours holds a connection to the database."""
    try:
        inbox = _idle.pop()
    except IndexError:
        inbox = SimpleQueue()
        threading.Thread(target=_work, args=[inbox], daemon=True).start()
    outcome = asyncio.get_running_loop().create_future()
    inbox.put((function, outcome))
    return outcome


def _work(inbox: SimpleQueue[Call]) -> None:
    while True:
        try:
            _answer(inbox, *inbox.get(timeout=IDLE_THREAD_S))
        except Empty:
            with suppress(ValueError):  # It has just been chosen.
                _idle.remove(inbox)
                return


def _answer(inbox: SimpleQueue[Call], function: Callable[[], Any], outcome: asyncio.Future[Any]) -> None:
    settle: Callable[[Any], None]
    try:
        settle, value = outcome.set_result, function()
    except BaseException as error:
        settle, value = outcome.set_exception, error
    _idle.append(inbox)
    outcome.get_loop().call_soon_threadsafe(lambda: None if outcome.cancelled() else settle(value))


class _Lifetime:
    """Only its thread refers to this, so it goes when the thread does."""


_thread = threading.local()


def close_with_its_thread(connection: BaseDatabaseWrapper, **_: object) -> None:
    """Django would leave the connection open, at 10 to 20 MB in PostgreSQL."""
    if not hasattr(_thread, "lifetime"):
        _thread.lifetime = _Lifetime()
        if trim := getattr(ctypes.CDLL(None), "malloc_trim", None):  # glibc keeps what a large reply has freed.
            weakref.finalize(_thread.lifetime, trim, 0)
    weakref.finalize(_thread.lifetime, connection.connection.close)


def limit_waits_for_locks(**_: object) -> None:
    """Whatever a request writes may be locked by a long deletion. It is then refused, and its thread goes free."""
    limit_lock_waits(LOCK_WAIT_MS)
