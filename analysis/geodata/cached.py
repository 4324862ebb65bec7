"""Tables that are converted once from a package's data, and kept in the cache folder."""

import tempfile
from collections.abc import Callable
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from base.folders import cache_folder


def cached_array(name: str, convert: Callable[[], NDArray]) -> NDArray:
    """The file is mapped, so processes share it."""
    path = cache_folder() / name
    if not path.exists():
        array = convert()
        try:
            _save(array, path)
        except OSError:
            return array  # A read-only or full disk only costs the next process some seconds.
    return np.asarray(np.load(path, mmap_mode="r"))


def _save(array: NDArray, path: Path) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=path.parent) as folder:
        draft = Path(folder) / path.name
        np.save(draft, array)
        draft.replace(path)  # In one step, so that another process never reads half a file.
