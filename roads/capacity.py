"""Whether this machine can build an extract. docs/roads.md says where the estimates come from."""

import os
import re
import shutil
from collections.abc import Iterator
from pathlib import Path

from roads.extracts import UnusableExtract, format_of_file

# What a byte of each format comes to as PBF.
PBF_SHARE = {"pbf": 1.0, "osm.bz2": 0.8, "osm.gz": 0.55, "osm": 0.07}
BASE_MEMORY_BYTES = 250_000_000
MEMORY_PER_PBF_BYTE = 4.0
BASE_DISK_BYTES = 200_000_000
DISK_PER_PBF_BYTE = 15.0  # With the extract itself, and the result both in storage and in the cache.

MEMORY_INFO = Path("/proc/meminfo")
OWN_CGROUPS = Path("/proc/self/cgroup")
CGROUP_ROOT = Path("/sys/fs/cgroup")
# For versions 2 and 1: where the groups are, the file with the limit, and the statistic of what cannot be reclaimed.
CGROUP_VERSIONS = {"": ("", "memory.max", "anon"), "memory": ("memory", "memory.limit_in_bytes", "total_rss")}


def require_room(extract: Path, folder: Path) -> None:
    require_room_for(format_of_file(extract), extract.stat().st_size, folder)


def require_room_for(file_format: str, size_bytes: int, folder: Path) -> None:
    """Raise UnusableExtract unless such an extract can be built in this folder."""
    pbf_bytes = size_bytes * PBF_SHARE[file_format]
    for resource, needed_bytes, free_bytes in (
        ("memory", BASE_MEMORY_BYTES + MEMORY_PER_PBF_BYTE * pbf_bytes, free_memory_bytes()),
        ("disk space", BASE_DISK_BYTES + DISK_PER_PBF_BYTE * pbf_bytes, shutil.disk_usage(folder).free),
    ):
        if needed_bytes > free_bytes:
            raise UnusableExtract(
                f"This extract needs about {needed_bytes / 1e9:.2f} GB of {resource} to build, and "
                f"{free_bytes / 1e9:.2f} GB is free. Use the extract of a smaller area, such as a state or a city."
            )


def free_memory_bytes() -> int:
    """The least that the machine, a container or a service's limit has to spare."""
    if not MEMORY_INFO.exists():  # Not Linux, and only Linux says how much is available.
        return os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE") // 2
    return max(0, min([_figure(MEMORY_INFO, "MemAvailable:") * 1024, *_free_in_cgroups()]))


def _free_in_cgroups() -> Iterator[int]:
    for line in _text(OWN_CGROUPS).splitlines():
        _, controller, own_group = line.split(":", 2)
        if controller not in CGROUP_VERSIONS:
            continue
        mount, limit_file, in_use = CGROUP_VERSIONS[controller]
        group = Path(own_group.lstrip("/"))
        for folder in (CGROUP_ROOT / mount / level for level in (group, *group.parents)):
            if (limit := _text(folder / limit_file).strip()).isdecimal():
                yield int(limit) - _figure(folder / "memory.stat", in_use)


def _figure(file: Path, label: str) -> int:
    found = re.search(rf"^{label}\s+(\d+)", _text(file), re.MULTILINE)
    return int(found[1]) if found else 0


def _text(file: Path) -> str:
    return file.read_text() if os.access(file, os.R_OK) else ""
