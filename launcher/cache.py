"""Folders in the cache that are named after what they were built from, and so are built once."""

import hashlib
import os
import shutil
import subprocess
import sys
from collections.abc import Callable, Iterable, Mapping
from pathlib import Path

from base.folders import cache_folder

from . import Refusal
from .locks import locked


def fingerprint(files: Iterable[Path], *more: object) -> str:
    digest = hashlib.sha256(repr([str(part) for part in more]).encode())
    for file in sorted(files):
        digest.update(file.name.encode() + b"\0" + file.read_bytes())
    return digest.hexdigest()[:12]


def built(name: str, build: Callable[[Path], object]) -> Path:
    """Return the folder of this name, first filling it with `build` unless an earlier call got to the end."""
    folder = cache_folder() / name
    complete = folder / ".complete"
    if complete.exists():
        return folder
    folder.parent.mkdir(parents=True, exist_ok=True)
    with locked(folder.with_suffix(".lock")) as lock:
        # An installer that outlives a killed launcher must keep the next one out.
        os.set_inheritable(lock.fileno(), True)
        if not complete.exists():
            shutil.rmtree(folder, ignore_errors=True)
            folder.mkdir()
            build(folder)
            complete.touch()
    return folder


def build_step(*command: object, env: Mapping[str, str] | None = None, cwd: Path | None = None) -> None:
    """Run one step of a build. What it prints is progress, never the result of the operator's command."""
    words = [str(word) for word in command]
    step = subprocess.run(words, env=env, cwd=cwd, stdin=subprocess.DEVNULL, stdout=sys.stderr, close_fds=False)
    if step.returncode:
        raise Refusal(
            "Setting up failed, for the reason above. A first start needs the network and 3 GB of disk. "
            "Run the same command again to carry on."
        )
