"""From a yes to named places, against a bare download of as many bytes."""

from collections.abc import Iterator
from functools import cache
from time import perf_counter, sleep

import numpy as np
from mapbox_vector_tile import decode
from numpy.typing import NDArray
from pmtiles.reader import MemorySource, all_tiles

from accounts.deletion import delete_account
from analysis.geodata.towns import largest_towns
from analysis.map_areas.wanted import squares_needed
from analysis.models import Place
from analysis.schedule import BACKLOG, HISTORY
from benchmarks.bench import LINE_BITS_PER_S, SHARED, Bench, say
from benchmarks.loading import load
from benchmarks.processes import largest_mb, part, sampling
from benchmarks.scale import FULL
from benchmarks.tables import JUDGED, UNJUDGED, Table, at_least, at_most, duration, number
from benchmarks.timing import wait_until
from ingest.columns import Points
from roads.mercator import Tile, unproject
from roads.squares.archive import unpacked
from roads.squares.grid import LAST_ZOOM, SQUARE_ZOOM, WIDE_ZOOM, WORLD
from roads.squares.source import source_at
from simulation import write_csv
from simulation.planet import write_planet

PERTH = SHARED / "data/tiles/perth.pmtiles"
TOWNS, PLACES = 40, 1500
TOWN_TILES = 5  # Places lie up to so many tiles of the last zoom from their town's centre, some 4 km.
BARE_SHARE = 0.1
FITTING_S = 15  # For the memory alone: the streets of these tiles do not join up.
VENUES = {"cafe", "restaurant", "fast_food", "school", "supermarket", "pharmacy", "place_of_worship", "park", "library"}
START_MS, HOUR_MS = 1_600_000_000_000, 3_600_000


def measure(bench: Bench) -> Iterator[Table]:
    if not PERTH.exists():
        return
    share = 1 if bench.scale == FULL else 0.1
    chance = np.random.default_rng(bench.seed)
    towns = [venues_in(town.lat_deg, town.lon_deg, chance) for town in largest_towns(36, -10, 58, 30, TOWNS)]
    towns = towns[: round(TOWNS * share)]
    points, account, file = tour(towns, chance), bench.account(), bench.folder / "tour.csv"
    write_csv(points, file)
    load(account, points, file)
    squares = squares_needed(account.person.pk)
    say(f"Writing an archive with {len(squares)} squares")
    write_planet(bench.map_host.archive, {WORLD, *squares}, content_of, sea=min(contents()[LAST_ZOOM], key=len))

    places = Place.objects.filter(owner=account.person, role="")
    with sampling(lambda: largest_mb(part(bench.server, "bulk")), every_s=0.5) as worker_mb:
        started_s = perf_counter()
        account.api("map-areas/", "PUT", {"download": True})
        wait_until(lambda: account.api("map-areas/")["state"] != "running", every_s=0.5)
        downloaded_s = perf_counter() - started_s
        wait_until(lambda: not HISTORY.jobs(account.person.pk).filter(reason=BACKLOG).exists(), every_s=0.5)
        named_s = perf_counter() - started_s
        named = places.exclude(map_name="", near="").count() / places.count()
        sleep(FITTING_S)
    place_count = places.count()
    delete_account(account.person)
    requests, size_bytes = len(bench.map_host.ranges), sum(length for _, length in bench.map_host.ranges)
    started_s = perf_counter()
    source_at(bench.map_host.url).read(0, round(size_bytes * BARE_SHARE))
    bare_s = (perf_counter() - started_s) / BARE_SHARE

    small = sum(square.zoom == SQUARE_ZOOM for square in squares)
    rows = [
        [f"a bare download of {number(size_bytes / 1e6)} MB", duration(bare_s), *UNJUDGED],
        [f"until all is downloaded: {duration(downloaded_s)}", f"{number(downloaded_s / bare_s)}×", *UNJUDGED],
        [f"until the places are named: {duration(named_s)}", *at_most(1.5, named_s / bare_s, "×")],
        [f"of {place_count:,} places, those with a name from the map", *at_least(100, 100 * named, "%")],
        [f"all requests, for each of the {small} squares of zoom {SQUARE_ZOOM}", *at_most(10, requests / small)],
        ["the largest worker process", *at_most(400, max(worker_mb), " MB")],
    ]
    bench.map_host.archive.unlink()
    note = (
        f"A simulated tour of {len(towns)} towns. The archive is generated, with leaf directories and the contents of "
        f"real tiles of Perth, and served on loopback at {LINE_BITS_PER_S / 1e6:.0f} Mbit/s. The bare download is one "
        "request for a tenth of the bytes, scaled up."
    )
    yield Table("Map squares", ["what", *JUDGED], rows, note)


@cache
def contents() -> dict[int, list[bytes]]:
    tiles = list(all_tiles(MemorySource(PERTH.read_bytes())))
    return {zoom: [gzipped for (z, _, _), gzipped in tiles if z == zoom] for zoom in range(LAST_ZOOM + 1)}


def content_of(tile: Tile) -> bytes | None:
    """The real planet is mostly sea, and so the world's tiles here are. Elsewhere, one in twenty is."""
    choices, lot = contents()[tile.zoom], hash(tile) // 64
    is_sea = lot % 20 < (1 if tile.zoom >= WIDE_ZOOM else 16)
    return None if is_sea else choices[lot // 20 % len(choices)]


@cache
def venues_of(gzipped: bytes) -> list[NDArray]:
    """In tile widths from its north-west corner."""
    layer = decode(unpacked(gzipped), default_options={"y_coord_down": True}).get("pois", {"features": []})
    named = [one["geometry"] for one in layer["features"] if _is_venue(one["properties"])]
    spots = [np.divide(one["coordinates"], layer["extent"]) for one in named if one["type"] == "Point"]
    return [spot for spot in spots if ((spot > 0.1) & (spot < 0.9)).all()]


def _is_venue(properties: dict[str, str]) -> bool:
    return "name" in properties and properties["kind"] in VENUES


def venues_in(lat_deg: float, lon_deg: float, chance: np.random.Generator) -> NDArray:
    """Longitudes and latitudes, each in a tile of its own."""
    _, x, y = Tile.at(lat_deg, lon_deg, LAST_ZOOM)
    steps = range(-TOWN_TILES, TOWN_TILES + 1)
    tiles = [Tile(LAST_ZOOM, x + east, y + south) for east in steps for south in steps]
    found = [(tile, spots) for tile in tiles if (content := content_of(tile)) and (spots := venues_of(content))]
    xy = [(tile[1:] + spots[chance.integers(len(spots))]) / 2**LAST_ZOOM for tile, spots in found]
    return unproject(chance.permutation(xy)[: -(-PLACES // TOWNS)])


def tour(towns: list[NDArray], chance: np.random.Generator) -> Points:
    """Twice round each town, with an hour and a half at each venue and a quarter of an hour on the way."""
    minutes = np.arange(0, 105, 5)
    way = np.clip((minutes - 90) / 15, 0, 1)[:, None]
    time_ms, lon_lat_deg, now_ms = [], [], START_MS
    for venues in towns:
        stops = np.vstack([venues, venues])
        for here, there in zip(stops, [*stops[1:], stops[-1]], strict=True):
            time_ms.append(now_ms + minutes * 60_000)
            lon_lat_deg.append(here + way * (there - here) + chance.normal(0, 5e-5, (len(minutes), 2)))
            now_ms += 105 * 60_000
        now_ms += 72 * HOUR_MS
    lon_deg, lat_deg = np.concatenate(lon_lat_deg).T
    return Points.of(np.concatenate(time_ms), lat_deg, lon_deg, accuracy_m=10)
