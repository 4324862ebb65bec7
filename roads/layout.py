"""The files in a built region's folder."""

GRAPH = "graph.tar"
NAMES = "names.sqlite"
STREET_MAP = "map.mbtiles"
FILES = (GRAPH, NAMES, STREET_MAP)
