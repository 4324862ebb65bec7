"""Valhalla's and GDAL's programs, run with their output kept from ours."""

import signal
import subprocess
from collections import deque
from collections.abc import Callable
from pathlib import Path

from roads.errors import UnusableExtract

THREADS = 2  # Each takes memory of its own, and phones are still posting.


def run_program(*command: str | Path, on_line: Callable[[str], object] = len) -> None:
    last_lines: deque[str] = deque(maxlen=2)
    with subprocess.Popen(
        command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True, errors="replace"
    ) as process:
        assert process.stdout is not None
        try:
            for line in process.stdout:
                last_lines.append(line.strip())
                on_line(line)
        except BaseException:
            process.kill()
            raise
    name = Path(command[0]).name
    if process.returncode == -signal.SIGKILL:
        raise UnusableExtract(f"The system stopped {name}, most likely for lack of memory. Use a smaller extract.")
    if process.returncode:
        raise UnusableExtract(f"{name} could not process this extract: {' '.join(last_lines)[-300:]}")
