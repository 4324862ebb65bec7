"""A seaside town on a grid of metres east and north of its origin.

          school  station  park        (y = 2000) Hill Lane, joined to nothing
(y = 400) +---------- North Street --------->+   one way, eastwards
          |             | footpath           |
(y = 0)   +---------- Shore Road ------------+---- runs off the extract
        x = 0          500                 1000
(y = -300) ~~~~~~~~~~~~~~~~ the sea ~~~~~~~~~~~~~~~~
"""

from itertools import count
from xml.sax.saxutils import quoteattr

from roads.shapes import metres_per_degree

ORIGIN = (50.005, 10.002)


def at(x_m, y_m, origin=ORIGIN):
    east, north = metres_per_degree(origin[0])
    return origin[0] + y_m / north, origin[1] + x_m / east


def square(x_m, y_m, half_m):
    return [(x_m + dx * half_m, y_m + dy * half_m) for dx, dy in [(-1, -1), (1, -1), (1, 1), (-1, 1), (-1, -1)]]


def address(number, street):
    return {"addr:housenumber": number, "addr:street": street}


class Extract:
    def __init__(self, origin=ORIGIN):
        self.origin, self.ids, self.node_at = origin, count(1), {}
        self.nodes, self.ways, self.relations = [], [], []

    def node(self, spot, **tags):
        if spot not in self.node_at:
            self.node_at[spot] = next(self.ids)
            lat, lon = at(*spot, self.origin)
            self.nodes.append(f'<node id="{self.node_at[spot]}" lat="{lat:.7f}" lon="{lon:.7f}">{_xml(tags)}</node>')
        return self.node_at[spot]

    def way(self, spots, **tags):
        """A spot of None is a node beyond the extract's edge."""
        nodes = "".join(f'<nd ref="{self.node(spot) if spot else 999_999}"/>' for spot in spots)
        way_id = next(self.ids)
        self.ways.append(f'<way id="{way_id}">{nodes}{_xml(tags)}</way>')
        return way_id

    def ring(self, outer, inner, **tags):
        members = "".join(
            f'<member type="way" ref="{self.way(spots)}" role="{role}"/>'
            for role, spots in (("outer", outer), ("inner", inner))
        )
        self.relations.append(
            f'<relation id="{next(self.ids)}">{members}{_xml({"type": "multipolygon", **tags})}</relation>'
        )

    def xml(self):
        return f'<osm version="0.6">{"".join(self.nodes + self.ways + self.relations)}</osm>'.encode()


def _xml(tags):
    return "".join(f"<tag k={quoteattr(key)} v={quoteattr(value)}/>" for key, value in tags.items())


def town():
    osm = Extract()
    osm.way([(0, 0), (500, 0), (1000, 0)], highway="secondary", name="Shore Road")
    osm.way([(0, 400), (500, 400), (1000, 400)], highway="residential", name="North Street", oneway="yes")
    osm.way([(0, 0), (0, 400)], highway="residential", name="Westweg")
    osm.way([(1000, 0), (1000, 400)], highway="residential")
    osm.way([(500, 0), (500, 400)], highway="footway")
    osm.way([(1000, 0), (1200, 0), None], highway="secondary", name="Border Road")
    osm.way([(0, 2000), (300, 2000)], highway="residential", name="Hill Lane")
    osm.way([(-1500, -300), (2500, -300)], natural="coastline")
    osm.way(square(600, 250, 60), natural="water", name="Mill Pond")
    osm.way([(0, 660), (1000, 660)], railway="rail")
    osm.node((400, 200), place="town", name='Säby, "by the sea"\n', population="about 900")

    osm.way(square(100, 20, 6), building="house", **address("7", "Shore Road"))
    osm.node((103, 30), amenity="bench", name="Bench of Remembrance")
    osm.node((180, 20), amenity="restaurant", name="The Anchor")
    osm.way(square(300, 20, 12), building="yes", **address("9", "Shore Road"))
    osm.node((305, 22), amenity="cafe", name="Café Blå")
    osm.way(square(322, 20, 6), building="house", **address("11", "Shore Road"))
    osm.node((20, 200), **address("3a", "Westweg"))
    osm.way(square(100, 520, 100), amenity="school", name="Town School")
    osm.way(square(100, 520, 15), building="school", **address("1", "North Street"))
    osm.node((215, 440), **address("5", "North Street"))
    osm.node((500, 650), railway="station", name="Central")
    osm.node((500, 595), shop="kiosk", name="Kiosk")
    osm.ring(square(850, 550, 100), square(850, 550, 50), leisure="park", name="Ring Park")
    osm.way(square(150, 2000, 1200), leisure="nature_reserve", name="Great Reserve")
    return osm


def reaches(atlas, east_m, north_m):
    """Whether there is a walk from the town's origin to a position."""
    return atlas.route([(*at(0, 0), 10), (*at(east_m, north_m), 10)], "walk") is not None
