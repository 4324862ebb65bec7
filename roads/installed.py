"""The regions that this server has, for the analysis and the pages."""

import hashlib
from functools import lru_cache
from pathlib import Path
from uuid import UUID

from roads import files, layout, names, regions
from roads.atlas import Atlas
from roads.installing import install_extract
from roads.models import Region
from roads.squares.named import SquareNames
from roads.squares.stored import held_rows, squares_of

__all__ = [
    "has_roads",
    "install_extract",
    "installed_atlas",
    "installed_bounds",
    "installed_names_near",
    "roads_version",
]


def roads_version() -> str:
    """Changes whenever a region is added, replaced or removed. Empty without regions."""
    builds = _builds()
    return hashlib.sha256(b"".join(build.bytes for build in builds)).hexdigest()[:16] if builds else ""


def has_roads(owner_id: int) -> bool:
    return bool(_builds()) or held_rows(owner_id).exists()


def installed_bounds() -> dict[UUID, list[float]]:
    """West, south, east and north of each build in use."""
    return {build: bounds for build, bounds in Region.objects.values_list("build", "bounds") if build and bounds}


def installed_atlas(owner_id: int) -> Atlas:
    """The regions, and this person's own squares."""
    regions.tidy_local_copies()
    builds = _builds()
    for build in builds:
        files.local_copy(build, layout.NAMES)
        files.local_copy(build, layout.GRAPH)
    return _atlas(tuple(files.local_folder(build) for build in builds)).with_squares(squares_of(owner_id))


def installed_names_near(owner_id: int, lat: float, lon: float, radius_m: float) -> list[names.NearbyName]:
    """As the atlas gives them, without fetching routing graphs to a machine that only serves pages."""
    in_squares = SquareNames(squares_of(owner_id)).features_near(lat, lon, radius_m)
    indexes = [files.local_copy(build, layout.NAMES) for build in _builds()]
    return names.names_near(indexes, lat, lon, radius_m, in_squares)


def _builds() -> list[UUID]:
    return sorted(build for build in Region.objects.values_list("build", flat=True) if build)


@lru_cache(maxsize=1)
def _atlas(folders: tuple[Path, ...]) -> Atlas:
    return Atlas(folders)
