"""Valhalla's and GDAL's programs, run with their output kept from ours."""

import signal
import subprocess
from collections import deque
from pathlib import Path

from roads.errors import OUT_OF_MEMORY, UnusableExtract

THREADS = 2  # Each takes memory of its own, and phones are still posting.


def run_program(*command: str | Path) -> None:
    with subprocess.Popen(
        command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True, errors="replace"
    ) as process:
        last_words = " ".join("".join(deque(process.stdout or (), maxlen=2)).split())[-300:]
    if process.returncode == -signal.SIGKILL:
        raise UnusableExtract(OUT_OF_MEMORY)
    if process.returncode:
        raise UnusableExtract(f"{Path(command[0]).name} could not process this extract: {last_words}")
