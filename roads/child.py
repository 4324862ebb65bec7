"""A build in a process of its own, so that its memory returns to the system and a crash takes no worker with it.

The child says how far it is once a second. When nobody listens any more, because the build was cancelled or the
worker was killed, it ends itself and the programs that it started.
"""

import json
import os
import signal
import subprocess
import sys
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from roads.extracts import OUT_OF_MEMORY, UnusableExtract

REPORT_EVERY_S = 1.0


def build_in_child_process(extract: Path, folder: Path, report: Callable[[str, float], object]) -> None:
    command = [sys.executable, "-m", __name__, str(extract.absolute()), str(folder.absolute())]
    source_root = Path(__file__).parents[1]
    with subprocess.Popen(command, cwd=source_root, stdout=subprocess.PIPE, text=True, process_group=0) as child:
        assert child.stdout is not None
        try:
            for news in map(json.loads, child.stdout):
                if "problem" in news:
                    raise UnusableExtract(news["problem"])
                report(news["step"], news["share"])
            child.wait()
        finally:
            if child.returncode != 0:
                with suppress(ProcessLookupError):
                    os.killpg(child.pid, signal.SIGKILL)
    if child.returncode == -signal.SIGKILL:
        raise UnusableExtract(OUT_OF_MEMORY)
    if child.returncode:
        raise subprocess.CalledProcessError(child.returncode, "roads.child")


def _say(**news: object) -> None:
    try:
        os.write(sys.stdout.fileno(), f"{json.dumps(news)}\n".encode())
    except BrokenPipeError:
        os.killpg(os.getpid(), signal.SIGKILL)


def _main(extract: Path, folder: Path) -> None:
    from roads.build import build_region

    latest = {"step": "names", "share": 0.0}

    def keep_reporting() -> None:
        while True:
            _say(**latest)
            time.sleep(REPORT_EVERY_S)

    os.nice(10)
    with suppress(OSError):  # Should memory run out after all, Linux must pick the build and not the database.
        Path("/proc/self/oom_score_adj").write_text("1000")
    threading.Thread(target=keep_reporting, daemon=True).start()
    try:
        build_region(extract, folder, lambda step, share: latest.update(step=step, share=share))
    except UnusableExtract as error:
        _say(problem=str(error))


if __name__ == "__main__":
    _main(*map(Path, sys.argv[1:]))
