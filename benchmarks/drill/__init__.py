"""The fault drill: a real `./run` on throwaway data, whose parts are killed while people use it."""

import time
from collections.abc import Callable

PATIENCE_S = 180  # For any one step, which bounds the whole drill.


class Failure(Exception):
    pass


def wait_until(condition: Callable[[], object], what: str) -> None:
    deadline_s = time.monotonic() + PATIENCE_S
    while not condition():
        if time.monotonic() > deadline_s:
            raise Failure(f"waited {PATIENCE_S} s in vain until {what}")
        time.sleep(0.05)


def check(holds: object, claim: str) -> None:
    if not holds:
        raise Failure(f"it is not so that {claim}")
    print(f"ok: {claim}", flush=True)
