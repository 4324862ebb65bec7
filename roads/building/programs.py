"""Valhalla's and GDAL's programs, run with their output kept from ours."""

import signal
import subprocess
import tempfile
from collections import deque
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from roads.extracts import OUT_OF_MEMORY, UnusableExtract

THREADS = 2  # Each takes memory of its own, and phones are still posting.


def run_program(*command: str | Path, every_second: Callable[[], object] = lambda: None) -> None:
    with tempfile.TemporaryFile("w+", errors="replace") as output:
        with subprocess.Popen(command, stdout=output, stderr=output) as process:
            while process.returncode is None:
                every_second()
                with suppress(subprocess.TimeoutExpired):
                    process.wait(1)
        if process.returncode == -signal.SIGKILL:
            raise UnusableExtract(OUT_OF_MEMORY)
        if process.returncode:
            output.seek(0)
            last_words = " ".join("".join(deque(output, maxlen=2)).split())[-300:]
            raise UnusableExtract(f"{Path(command[0]).name} could not process this extract: {last_words}")
