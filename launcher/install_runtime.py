"""A script that installs conda-forge packages: PREFIX DOWNLOADS SPEC... It alone needs py-rattler."""

import asyncio
import sys
from pathlib import Path

from rattler import Gateway, VirtualPackage, install, solve


async def install_packages(prefix: Path, downloads: Path, specs: list[str]) -> None:
    gateway = Gateway(cache_dir=downloads / "index")
    records = await solve(["conda-forge"], specs, gateway=gateway, virtual_packages=VirtualPackage.detect())
    await install(records, prefix, cache_dir=downloads / "packages", show_progress=sys.stderr.isatty())


if __name__ == "__main__":
    try:
        asyncio.run(install_packages(Path(sys.argv[1]), Path(sys.argv[2]), sys.argv[3:]))
    except Exception as error:  # rattler's errors share no base class.
        sys.exit(str(error))
