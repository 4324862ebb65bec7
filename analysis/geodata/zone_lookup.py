"""One position's time zone, for the web server, which would otherwise hold the map of zones for good."""

import subprocess
import sys

PROGRAM = "import tzfpy; print(tzfpy.get_tz(float(input()), float(input())) or 'Etc/UTC')"
TIMEOUT_S = 10


def zone_in_child_process(lat_deg: float, lon_deg: float) -> str:
    """The position goes by a pipe, as any user of the machine can read a command line."""
    command, position = [sys.executable, "-I", "-c", PROGRAM], f"{lon_deg}\n{lat_deg}\n"
    return subprocess.check_output(command, input=position, text=True, timeout=TIMEOUT_S).strip()
