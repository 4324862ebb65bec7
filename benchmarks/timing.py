from collections.abc import Callable, Sequence
from time import perf_counter, process_time, sleep

import numpy as np

PATIENCE_S = 600


def seconds_of(run: Callable[..., object], *arguments: object) -> float:
    started_s = perf_counter()
    run(*arguments)
    return perf_counter() - started_s


def cpu_seconds_of(run: Callable[..., object], *arguments: object) -> float:
    """For work that stays in this process and waits for nothing."""
    started_s = process_time()
    run(*arguments)
    return process_time() - started_s


def wait_until(condition: Callable[[], object], every_s: float = 0.1) -> None:
    deadline_s = perf_counter() + PATIENCE_S
    while not condition():
        if perf_counter() > deadline_s:
            raise TimeoutError(f"Waited {PATIENCE_S} s in vain.")
        sleep(every_s)


def p95(seconds: Sequence[float]) -> float:
    return float(np.percentile(seconds, 95))
