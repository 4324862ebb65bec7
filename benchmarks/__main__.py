import argparse
import os
import platform
import secrets
import sys
from pathlib import Path
from unittest.mock import patch

import django
import psutil

from benchmarks.scale import FULL, QUICK
from benchmarks.sections import SECTIONS
from launcher import postgres
from launcher.data import DataFolder, short_scratch_folder


def main() -> None:
    listing = "\n".join(f"  {name:12}{what}" for name, what in SECTIONS.items())
    parser = argparse.ArgumentParser(
        prog="./run bench",
        description="Measure speed, memory and accuracy on throwaway data, and print the results as Markdown.",
        epilog=f"sections:\n{listing}",
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    parser.add_argument("sections", nargs="*", choices=SECTIONS, metavar="SECTION", help="by default, all")
    parser.add_argument("--quick", action="store_true", help="a tenth of the sizes; the targets are for the full ones")
    parser.add_argument("--seed", type=int, default=secrets.randbelow(10**6), help="by default, a new one")
    options = parser.parse_args()
    print(f"Measured on {hardware()}, by `./run bench{' --quick' * options.quick} --seed {options.seed}`.\n")
    with short_scratch_folder() as folder:
        set_up_django(DataFolder(folder / "data"))
        from benchmarks.bench import Bench  # Loads the models.

        with Bench(QUICK if options.quick else FULL, options.seed, folder) as bench:
            failed = [name for name in SECTIONS if name in (options.sections or SECTIONS) and not bench.report(name)]
    if failed:
        sys.exit(f"These sections failed: {', '.join(failed)}.")


def set_up_django(data: DataFolder) -> None:
    """Point this process at the instance to come. That one must not inherit the URLs, or it would start no services."""
    data.open()
    where = {
        "DJANGO_SETTINGS_MODULE": "config.settings",
        "SOJOURN_DATA": str(data.path),
        "SOJOURN_DATABASE_URL": postgres.url(data.cluster),
        "SOJOURN_REDIS_URL": f"redis+socket://{data.services}/redis.sock",
        "SOJOURN_URL": "",
    }
    with patch.dict(os.environ, where):
        django.setup()


def hardware() -> str:
    cpuinfo = Path("/proc/cpuinfo").read_text().splitlines()
    model = next((line.partition(": ")[2] for line in cpuinfo if line.startswith("model name")), platform.machine())
    return f"{os.process_cpu_count()} cores of {model} with {psutil.virtual_memory().total / 2**30:.0f} GiB of memory"


if __name__ == "__main__":
    main()
