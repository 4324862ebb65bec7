"""The named things in a person's squares, as the scorer in `roads.names` takes them."""

import math
from collections.abc import Iterator
from functools import cached_property
from itertools import product
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from roads import shapes
from roads.building.tags import MAX_NAME_LENGTH, address_of, rule_for_value
from roads.mercator import EDGE_LAT_DEG, Tile, unproject
from roads.names import Claimant, Feature
from roads.squares.archive import unpacked
from roads.squares.columns import LINE, POLYGON, Layer, layers_in
from roads.squares.grid import LAST_ZOOM, SQUARE_ZOOM, Squares
from roads.squares.source import SourceFailed

SIDE = 2**LAST_ZOOM
EQUATOR_M = 360 * shapes.METRES_PER_DEGREE
LABEL_WITHIN_TILES = 2  # How far an outline is followed, in search of the one point that bears its name.
KEPT_TILES = 24  # A dense one takes about 1 MB.
MOST_HOUSE_NUMBERS = 3
NOT_STREETS = {"rail", "ferry", "aeroway", "aerialway", "platform", "corridor", "pier"}
UNREADABLE = (SourceFailed, ValueError, IndexError)


class Label(NamedTuple):
    text: str
    category: str
    kind: Claimant


class Shapes:
    """Some of a layer's features, in degrees."""

    def __init__(self, tile: Tile, layer: Layer, rows: NDArray) -> None:
        located, ends = layer.shapes(rows)
        self.lows, self.highs = (extreme.reduceat(located, ends[:-1]) for extreme in (np.fmin, np.fmax))
        self._located, self._degrees, self._ends = located, _degrees(tile, located), ends

    def __getitem__(self, index: int) -> NDArray[np.float64]:
        return self._degrees[self._ends[index] : self._ends[index + 1]]

    def near(self, at: NDArray, reach: float) -> list[int]:
        return list(np.flatnonzero(((self.lows <= at + reach) & (self.highs >= at - reach)).all(axis=1)).tolist())

    def holds(self, index: int, at: NDArray) -> bool:
        return shapes.surrounds_origin(self._located[self._ends[index] : self._ends[index + 1]] - at)


class Outlines(NamedTuple):
    ids: list[int]
    shapes: Shapes
    is_building: bool


class NamedTile:
    """Each part is decoded when it is first needed."""

    def __init__(self, tile: Tile, content: bytes) -> None:
        self.tile = tile
        self._pois, self._buildings, self._landuse, self._roads = layers_in(
            content, ("pois", "buildings", "landuse", "roads")
        )

    @cached_property
    def venues(self) -> tuple[dict[int, Label], NDArray]:
        """By id, and where each one's point is."""
        pois, rows = self._pois, self._pois.rows_with("name")
        found = zip(
            rows.tolist(), pois.ids[rows].tolist(), pois.texts("name", rows), pois.texts("kind", rows), strict=True
        )
        labels, row_of = {}, {}
        for row, id_, text, value in found:
            kind, category = rule_for_value(value)
            if kind and text:
                if value == "station" and self._is_on_subway(row):
                    kind = Claimant.PREMISES
                labels[id_ or -row], row_of[id_ or -row] = Label(text[:MAX_NAME_LENGTH], category, kind), row
        return labels, pois.first_points(np.array(list(row_of.values()), int))

    @cached_property
    def grounds(self) -> Outlines:
        """Those that have a name here, or are of a kind that may have one in another tile."""
        layer = self._landuse
        kinds = layer.texts("kind", np.arange(len(layer.ids)))
        may_be_named = np.array([rule_for_value(kind)[0] not in (None, Claimant.MINOR) for kind in kinds], bool)
        return self._outlines(layer, may_be_named & (layer.ids > 0) | np.isin(layer.ids, list(self.venues[0])))

    def buildings(self, ids: list[int]) -> Outlines:
        return self._outlines(self._buildings, np.isin(self._buildings.ids, ids))

    @cached_property
    def streets(self) -> tuple[list[str], Shapes]:
        roads, rows = self._roads, self._roads.rows_with("name")
        kinds = zip(rows.tolist(), roads.texts("kind", rows), roads.texts("kind_detail", rows), strict=True)
        rows = rows[[roads.is_a(row, LINE) and NOT_STREETS.isdisjoint(words) for row, *words in kinds]]
        return roads.texts("name", rows), Shapes(self.tile, roads, rows)

    def house_numbers(self, at: NDArray, reach: float) -> Iterator[tuple[float, str, NDArray]]:
        """The nearest few, each after its distance."""
        rows, points = self._addresses
        apart = np.hypot(*(points - at).T)
        nearest = np.argsort(apart, kind="stable")[: min(MOST_HOUSE_NUMBERS, np.count_nonzero(apart <= reach))]
        numbers = self._buildings.texts("addr_housenumber", rows[nearest])
        return zip(apart[nearest].tolist(), numbers, _degrees(self.tile, points[nearest]), strict=True)

    @cached_property
    def _addresses(self) -> tuple[NDArray, NDArray]:
        rows = self._buildings.rows_with("addr_housenumber")
        return rows, self._buildings.first_points(rows)

    def _outlines(self, layer: Layer, is_wanted: NDArray) -> Outlines:
        rows = np.array([row for row in np.flatnonzero(is_wanted).tolist() if layer.is_a(row, POLYGON)], int)
        return Outlines(layer.ids[rows].tolist(), Shapes(self.tile, layer, rows), layer is self._buildings)

    def _is_on_subway(self, station_row: int) -> bool:
        """The tiles do not say what kind a station is, but they do of the nearest track."""
        rows = self._roads.rows_with("kind_detail")
        rows = rows[[kind == "rail" for kind in self._roads.texts("kind", rows)]]
        [(lon, lat)] = _degrees(self.tile, self._pois.first_points(np.array([station_row])))
        tracks = Shapes(self.tile, self._roads, rows)
        apart_m = shapes.measured(lat, lon, [tracks[index] for index in range(len(rows))]).distances_m
        return bool(apart_m) and self._roads.texts("kind_detail", rows)[np.argmin(apart_m)] == "subway"


class SquareNames:
    """Keeps the tiles that it last read, so positions are best asked about one neighbourhood at a time."""

    def __init__(self, squares: Squares) -> None:
        self._squares = squares
        self._kept: dict[Tile, NamedTile] = {}
        self._followed: dict[tuple[Tile, int], tuple[Label | None, float]] = {}

    def features_near(self, lat: float, lon: float, radius_m: float) -> list[Feature]:
        """A damaged tile names nothing, and must not hold up the rest of an analysis."""
        if not self._squares.copies or abs(lat) >= EDGE_LAT_DEG:
            return []
        x, y = _located(lat, lon)
        reach = radius_m * SIDE / (EQUATOR_M * math.cos(math.radians(lat)))
        columns, rows = (range(math.floor(middle - reach), math.floor(middle + reach) + 1) for middle in (x, y))
        try:
            around = [
                (named, np.array([x - column, y - row]))
                for column, row in product(columns, rows)
                if (named := self._named(column, row))
            ]
            streets = [street for named, at in around for street in _streets(named, at, reach)]
            return [*self._venues(around, reach), *streets, *_house_numbers(around, reach, streets)]
        except UNREADABLE:
            return []

    def _venues(self, around: list[tuple[NamedTile, NDArray]], reach: float) -> Iterator[Feature]:
        """An outline has no name, but shares its id with a point that has. Tiles cut it, and keep the point once."""
        labels: dict[int, Label] = {}
        points: dict[int, NDArray] = {}
        for named, at in around:
            own, located = named.venues
            near = np.flatnonzero((np.abs(located - at) <= 2 * reach).all(axis=1))  # A mall's point may be far off.
            ids = list(own)
            points.update(zip([ids[index] for index in near], _degrees(named.tile, located[near]), strict=True))
            labels |= own
        outlined = set()
        for named, at in around:
            for outlines in (named.buildings(list(points)), named.grounds):
                for index in outlines.shapes.near(at, reach):
                    id_, shape = outlines.ids[index], outlines.shapes[index]
                    label, area_m2 = labels.get(id_), shapes.area_m2(shape)
                    if not outlines.is_building and outlines.shapes.holds(index, at) and _ways_on(outlines, index):
                        label, area_m2 = self._follow(named.tile, id_)
                    if label and area_m2:
                        outlined.add(id_)
                        yield Feature(*label, area_m2, outlines.is_building, shape)
        for id_, point in points.items():
            if id_ not in outlined:
                yield Feature(*labels[id_], 0.0, False, point[None])

    def _follow(self, start: Tile, id_: int) -> tuple[Label | None, float]:
        """The name and the whole area of grounds that run on into other tiles."""
        if (start, id_) not in self._followed:
            label, area_m2, reached = None, 0.0, [(0, 0)]
            for east, south in reached:
                if not (named := self._named(start.x + east, start.y + south)):
                    continue
                label = label or named.venues[0].get(id_)
                for index in (index for index, other in enumerate(named.grounds.ids) if other == id_):
                    area_m2 += shapes.area_m2(named.grounds.shapes[index])
                    steps = ((east + x, south + y) for x, y in _ways_on(named.grounds, index))
                    reached += [to for to in steps if to not in reached and max(map(abs, to)) <= LABEL_WITHIN_TILES]
            self._followed[start, id_] = label, area_m2
        return self._followed[start, id_]

    def _named(self, x: int, y: int) -> NamedTile | None:
        tile = Tile(LAST_ZOOM, x % SIDE, y)
        if tile.within(SQUARE_ZOOM) not in self._squares.copies:
            return None
        if (named := self._kept.pop(tile, None)) is None:
            gzipped = self._squares.gzipped_tile(tile)
            named = NamedTile(tile, unpacked(gzipped) if gzipped else b"")
        self._kept[tile] = named
        if len(self._kept) > KEPT_TILES:
            del self._kept[next(iter(self._kept))]
        return named


def tile_at(lat: float, lon: float) -> Tile:
    """As `Tile.at` at the last zoom, and quick enough for every place of a long history."""
    x, y = _located(max(min(lat, EDGE_LAT_DEG), -EDGE_LAT_DEG), lon)
    return Tile(LAST_ZOOM, int(x) % SIDE, int(y))


def squares_bearing_on(tile: Tile) -> list[Tile]:
    """Those in which the names of a tile's positions may be found."""
    steps = product((-LABEL_WITHIN_TILES, LABEL_WITHIN_TILES), repeat=2)
    return sorted({Tile(LAST_ZOOM, (tile.x + x) % SIDE, tile.y + y).within(SQUARE_ZOOM) for x, y in steps})


def _streets(named: NamedTile, at: NDArray, reach: float) -> Iterator[Feature]:
    texts, lines = named.streets
    for index in lines.near(at, reach):
        if texts[index]:
            yield Feature(texts[index][:MAX_NAME_LENGTH], "", Claimant.STREET, 0.0, False, lines[index])


def _house_numbers(around: list[tuple[NamedTile, NDArray]], reach: float, streets: list[Feature]) -> Iterator[Feature]:
    """The tiles do not say which street a number is in. The nearest is right about four times in five."""
    numbers = [number for named, at in around for number in named.house_numbers(at, reach)] if streets else []
    for _, number, point in sorted(numbers, key=lambda number: number[0])[:MOST_HOUSE_NUMBERS]:
        lon, lat = point.tolist()
        street = streets[np.argmin(shapes.measured(lat, lon, [street.shape for street in streets]).distances_m)]
        yield Feature(address_of(number, street.text), "", Claimant.HOUSE_NUMBER, 0.0, False, point[None])


def _ways_on(outlines: Outlines, index: int) -> list[tuple[int, int]]:
    """The steps east and south to the tiles that an outline runs on into."""
    (west, north), (east, south) = outlines.shapes.lows[index], outlines.shapes.highs[index]
    edges = {(-1, 0): west <= 0, (1, 0): east >= 1, (0, -1): north <= 0, (0, 1): south >= 1}
    return [step for step, is_crossed in edges.items() if is_crossed]


def _located(lat: float, lon: float) -> tuple[float, float]:
    """In tile widths."""
    return (lon / 360 + 0.5) * SIDE, (0.5 - math.asinh(math.tan(math.radians(lat))) / math.tau) * SIDE


def _degrees(tile: Tile, located: NDArray) -> NDArray[np.float64]:
    return unproject(np.add(located, (tile.x, tile.y)) / SIDE)
