"""What the street map shows, and from which zoom. static/roads/street-style.js says how it looks.

Zooms are those of the tiles, which are 512 pixels wide: Leaflet shows each at a zoom one higher.
"""

import math
from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

import shapely

from roads.building.osm import wkb_of
from roads.building.tags import names_of
from roads.layout import MAX_ZOOM, MIN_ZOOM
from roads.names import Claimant

# Key, values, layer, kind and first zoom.
LINES = [
    ("highway", "motorway trunk", "roads", "highway", MIN_ZOOM),
    ("highway", "primary", "roads", "major", MIN_ZOOM + 1),
    ("highway", "secondary", "roads", "major", 9),
    ("highway", "tertiary", "roads", "medium", 10),
    ("highway", "motorway_link trunk_link primary_link secondary_link tertiary_link", "roads", "medium", 11),
    ("highway", "residential unclassified living_street road", "roads", "minor", 11),
    ("highway", "pedestrian", "roads", "minor", 13),
    ("highway", "service busway", "roads", "service", 13),
    ("highway", "track path cycleway bridleway", "roads", "path", 13),
    ("highway", "footway steps", "roads", "path", MAX_ZOOM),
    ("aeroway", "runway", "roads", "runway", 10),
    ("railway", "rail narrow_gauge", "rail", "train", 9),
    ("railway", "light_rail tram subway monorail funicular", "rail", "tram", 13),
    ("waterway", "river", "rivers", "river", 8),
    ("waterway", "canal", "rivers", "stream", 11),
    ("waterway", "stream", "rivers", "stream", 13),
    ("natural", "coastline", "coast", "", MIN_ZOOM),
    ("admin_level", "2", "borders", "country", MIN_ZOOM),
]
AREAS = [
    ("natural", "water", "water", "", MIN_ZOOM),
    ("waterway", "riverbank dock", "water", "", MIN_ZOOM),
    ("landuse", "reservoir basin", "water", "", MIN_ZOOM),
    ("natural", "wood scrub", "ground", "wood", MIN_ZOOM),
    ("landuse", "forest", "ground", "wood", MIN_ZOOM),
    ("leisure", "park garden golf_course pitch playground", "ground", "park", 9),
    ("landuse", "grass village_green recreation_ground cemetery allotments", "ground", "park", 10),
    ("landuse", "residential commercial retail industrial", "ground", "town", MIN_ZOOM),
    ("aeroway", "aerodrome", "ground", "town", 9),
    ("highway", "pedestrian", "ground", "square", 13),
    ("man_made", "pier", "ground", "pier", 13),
]
# A settlement's kind, first zoom, and the population assumed where none is given.
SETTLEMENTS = {
    "city": ("city", MIN_ZOOM, 100_000),
    "town": ("town", 8, 10_000),
    "village": ("village", 10, 1_000),
    "suburb": ("district", 11, 1_000),
    "quarter": ("district", 13, 500),
    "neighbourhood": ("district", 13, 100),
    "hamlet": ("district", 12, 100),
}
SIGHTS = {Claimant.STATION: "station", Claimant.LANDMARK: "landmark", Claimant.PARK: "park"}
SMALLEST_AREA_PX = 3  # An area appears once it is this wide, and its name once it is the next.
SMALLEST_NAMED_AREA_PX = 40

KEYS = sorted({key for key, *_ in LINES + AREAS} | {"building", "name"})


class Drawing(NamedTuple):
    layer: str
    first_zoom: int
    wkb: str
    kind: str = ""
    name: str = ""
    rank: str = ""  # Among labels that collide, the highest wins.


type Rules = dict[str, dict[str, tuple[str, str, int]]]


def _by_tag(rows: list[tuple[str, str, str, str, int]]) -> Rules:
    rules: Rules = {}
    for key, values, layer, kind, zoom in rows:
        rules.setdefault(key, {}).update(dict.fromkeys(values.split(), (layer, kind, zoom)))
    return rules


_LINES, _AREAS = _by_tag(LINES), _by_tag(AREAS)


def drawings_of(item: Any) -> Iterator[Drawing]:
    tags = dict(item.tags)
    if item.is_way():
        return _line(item, tags)
    return _area(item, tags) if item.is_area() else _point(item, tags)


def _match(rules: Rules, tags: Mapping[str, str]) -> tuple[str, str, int] | None:
    return next((values[tags[key]] for key, values in rules.items() if tags.get(key) in values), None)


def _line(way: Any, tags: Mapping[str, str]) -> Iterator[Drawing]:
    rule = _match(_LINES, tags)
    if not rule or tags.get("area") == "yes" or not (wkb := wkb_of(way)):
        return
    layer, kind, zoom = rule
    if tags.get("tunnel", "no") not in ("no", "building_passage"):
        if kind in ("highway", "major", "medium", "train"):
            yield Drawing("tunnels", zoom, wkb, kind)
    elif tags.get("footway") not in ("sidewalk", "crossing"):  # They would draw every street three times.
        is_siding = layer == "rail" and "service" in tags
        yield Drawing(layer, MAX_ZOOM if is_siding else zoom, wkb, kind, tags.get("name", ""))


def _area(area: Any, tags: Mapping[str, str]) -> Iterator[Drawing]:
    if tags.get("building", "no") != "no" and tags.get("location") != "underground":
        yield Drawing("buildings", MAX_ZOOM, str(wkb_of(area)))
    rule, sight = _match(_AREAS, tags), _sight(tags)
    if not rule and not sight:
        return
    wkb = str(wkb_of(area))
    shape = shapely.from_wkb(wkb)
    if rule:
        layer, kind, zoom = rule
        yield Drawing(layer, max(zoom, _zoom_to_span(shape, SMALLEST_AREA_PX)), wkb, kind)
        sight = "water" if layer == "water" else sight
    if sight and "name" in tags:
        zoom = max(_zoom_to_span(shape, SMALLEST_NAMED_AREA_PX), 9 if sight == "water" else 12)
        yield Drawing("labels", zoom, shape.point_on_surface().wkb_hex, sight, tags["name"])


def _point(node: Any, tags: Mapping[str, str]) -> Iterator[Drawing]:
    if "name" not in tags or not (wkb := wkb_of(node)):
        return
    if settlement := SETTLEMENTS.get(tags.get("place", "")):
        kind, zoom, usual_population = settlement
        population = tags.get("population", "")
        yield Drawing(
            "labels", zoom, wkb, kind, tags["name"], population if population.isdecimal() else str(usual_population)
        )
    elif sight := _sight(tags):
        yield Drawing("labels", 13 if sight == "station" else MAX_ZOOM, wkb, sight, tags["name"])


def _sight(tags: Mapping[str, str]) -> str | None:
    if "name" not in tags:
        return None
    return next((SIGHTS.get(kind) for _, _, kind in names_of(tags)), None)


def _zoom_to_span(shape: shapely.Geometry, pixels: int) -> int:
    """The first zoom at which an area is as large as a square of so many pixels."""
    width_deg = math.sqrt(shape.area / math.cos(math.radians(shape.bounds[1])))
    return min(math.ceil(math.log2(pixels / 512 * 360 / max(width_deg, 1e-9))), MAX_ZOOM)
