import shutil
from types import SimpleNamespace

import pytest

from roads import capacity
from roads.extracts import UnusableExtract

GB = 10**9


@pytest.fixture
def machine(tmp_path, monkeypatch):
    """A machine with 8 GB of memory available and 100 GB of disk. Call it to write its control groups' files."""

    def write(files):
        for name, text in files.items():
            (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
            (tmp_path / name).write_text(str(text))

    for constant, name in {"MEMORY_INFO": "meminfo", "OWN_CGROUPS": "own", "CGROUP_ROOT": "groups"}.items():
        monkeypatch.setattr(capacity, constant, tmp_path / name)
    monkeypatch.setattr(shutil, "disk_usage", lambda _: SimpleNamespace(free=100 * GB))
    write({"meminfo": f"MemTotal: 99999999 kB\nMemAvailable:   {8 * GB // 1024} kB\n"})
    return write


@pytest.mark.parametrize(
    ("files", "free_gb"),
    [
        pytest.param({}, 8, id="no groups"),
        pytest.param({"own": "0::/\n", "groups/memory.max": "max\n"}, 8, id="no limit"),
        pytest.param(
            {"own": "0::/\n", "groups/memory.max": 3 * GB, "groups/memory.stat": f"anon {GB}\nfile {2 * GB}\n"},
            2,
            id="a container, whose file cache is free",
        ),
        pytest.param(
            {"own": "0::/slice/unit\n", "groups/slice/memory.max": GB, "groups/slice/unit/memory.max": "max"},
            1,
            id="a limit further up",
        ),
        pytest.param(
            {"own": "5:cpu:/a\n4:memory:/a\n", "groups/memory/memory.limit_in_bytes": 4 * GB}, 4, id="version 1"
        ),
    ],
)
def test_free_memory_is_the_tightest_limit(machine, files, free_gb):
    machine(files)

    assert capacity.free_memory_bytes() == free_gb * GB


def test_a_small_country_fits_a_home_server_and_a_continent_does_not(machine, tmp_path):
    capacity.require_room_for("pbf", GB, tmp_path)
    capacity.require_room_for("osm", 15 * GB, tmp_path)

    with pytest.raises(UnusableExtract, match=r"GB of memory to build, and 8\.00 GB is free"):
        capacity.require_room_for("pbf", 15 * GB, tmp_path)


def test_a_full_disk_is_named(machine, tmp_path, monkeypatch):
    monkeypatch.setattr(shutil, "disk_usage", lambda _: SimpleNamespace(free=2 * GB))

    with pytest.raises(UnusableExtract, match="disk space"):
        capacity.require_room_for("pbf", GB, tmp_path)
