"""The memory and processor time of a running instance."""

import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress

import psutil

from benchmarks.drill.server import Server

MB = 1e6
PARTS = ("web", "live", "bulk", "postgres", "redis")


def family(pid: int) -> list[psutil.Process]:
    parent = psutil.Process(pid)
    return [parent, *parent.children(recursive=True)]


def part(server: Server, name: str) -> list[psutil.Process]:
    return family(server.pid_of(name))


def each(processes: list[psutil.Process], measure: Callable[[psutil.Process], float]) -> Iterator[float]:
    for process in processes:
        with suppress(psutil.NoSuchProcess):
            yield measure(process)


def pss_mb(processes: list[psutil.Process]) -> float:
    return sum(each(processes, lambda process: process.memory_full_info().pss)) / MB


def largest_mb(processes: list[psutil.Process]) -> float:
    return max(each(processes, lambda process: process.memory_info().rss)) / MB


@contextmanager
def sampling[T](measure: Callable[[], T], every_s: float) -> Iterator[list[T]]:
    """Gives a list that a thread fills while the block runs."""
    samples, stop = [measure()], threading.Event()
    failures: list[Exception] = []

    def keep_sampling() -> None:
        try:
            while not stop.wait(every_s):
                samples.append(measure())
        except Exception as failure:
            failures.append(failure)

    thread = threading.Thread(target=keep_sampling)
    thread.start()
    try:
        yield samples
    finally:
        stop.set()
        thread.join()
    if failures:
        raise failures[0]
