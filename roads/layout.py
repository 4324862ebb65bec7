"""The files in a built region's folder."""

GRAPH = "graph.tar"
NAMES = "names.sqlite"
STREET_MAP = "map.mbtiles"
FILES = (GRAPH, NAMES, STREET_MAP)

# The street map's tiles. The browser enlarges the last.
MIN_ZOOM = 7
MAX_ZOOM = 14
