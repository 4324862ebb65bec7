"""Time zones for the web server, which would otherwise hold the map of zones for good."""

import subprocess
import sys
from functools import lru_cache

PROGRAM = "import sys, tzfpy\nfor line in sys.stdin: print(tzfpy.get_tz(*map(float, line.split())) or 'Etc/UTC')"
TIMEOUT_S = 10


@lru_cache(maxsize=32)
def zones_in_child_process(*lat_lon_deg: tuple[float, float]) -> list[str]:
    """The positions go by a pipe, as any user of the machine can read a command line."""
    command, lines = [sys.executable, "-I", "-c", PROGRAM], "".join(f"{lon} {lat}\n" for lat, lon in lat_lon_deg)
    return subprocess.check_output(command, input=lines, text=True, timeout=TIMEOUT_S).split() if lines else []
