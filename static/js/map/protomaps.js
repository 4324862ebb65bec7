// Reads a tile of the Protomaps basemap, version 4, as the layers and kinds that a region's tiles have.
const [POINT, LINE, POLYGON] = [1, 2, 3];
const NAME_IN_LANGUAGE = `name:${document.documentElement.lang.split("-")[0]}`;
const VENUES_FROM_ZOOM = 17;

const byWord = (kinds) => new Map(Object.entries(kinds).flatMap(([kind, words]) => words.split(" ").map((word) => [word, kind])));

const GROUND = byWord({
  wood: "wood forest scrub",
  park: "park garden golf_course pitch playground dog_park grass village_green recreation_ground cemetery allotments zoo",
  town: "residential commercial retail industrial aerodrome urban_area school college university hospital railway",
  sand: "beach sand barren",
  square: "pedestrian glacier",
  pier: "pier",
});
const ROADS = byWord({
  highway: "motorway trunk",
  major: "primary secondary",
  medium: "tertiary motorway_link trunk_link primary_link secondary_link tertiary_link",
  minor: "residential unclassified living_street road pedestrian",
  service: "service busway alley taxiway raceway",
  path: "track path cycleway bridleway footway steps pier",
  runway: "runway",
});
const RAILS = byWord({ train: "rail narrow_gauge", tram: "light_rail tram subway monorail funicular" });
const SHOWN_TUNNELS = ["highway", "major", "medium", "train"];
const RIVERS = byWord({ river: "river", stream: "canal stream" });
const SETTLEMENTS = byWord({
  country: "country",
  state: "state province",
  city: "city",
  town: "town",
  village: "village",
  district: "suburb quarter neighbourhood hamlet",
});
// Whatever else has a name is a venue.
const SIGHTS = byWord({
  station: "station aerodrome ferry_terminal bus_station",
  park: "park garden nature_reserve national_park forest wood cemetery golf_course beach zoo recreation_ground",
  landmark: "university hospital stadium museum castle townhall attraction mall theatre library place_of_worship pedestrian",
  "": "administrative political residential commercial retail industrial construction brownfield railway place water wetland scrub grass "
    + "grassland farmland bus_stop platform stop subway_entrance parking parking_entrance parking_space bicycle_parking motorway_junction "
    + "information artwork memorial bench tree post_box atm vending_machine toilets footway cycleway track service corridor "
    + "primary secondary tertiary unclassified vacant other yes",
});

const label = (kind, name, more) => kind && name && ["labels", { kind, name: String(name), ...more }];
const drawn = (layer, kind, name) => kind && [layer, { kind, name }];

// For each of its layers: from a feature's properties and shape to our layer and properties, or to nothing.
const READERS = {
  landcover: ({ kind }) => drawn("cover", kind !== "scrub" && GROUND.get(kind)),
  landuse: ({ kind }, shape) => shape === POLYGON && drawn("ground", GROUND.get(kind)),
  boundaries: ({ kind }) => drawn("borders", { country: "country", region: "state" }[kind]),
  water(props, shape) {
    const { kind, name, min_zoom } = props;
    if (shape === POLYGON) return kind === "ocean" ? drawn("earth", "sea") : kind !== "reef" && drawn("water", kind);
    if (shape === LINE) return !props.tunnel && drawn("rivers", RIVERS.get(kind), name);
    if (kind === "ocean" || kind === "sea") return label("water", props[NAME_IN_LANGUAGE] ?? name, { fromZoom: 3 });
    return kind !== "fountain" && kind !== "swimming_pool" && label("water", name, { fromZoom: min_zoom });
  },
  roads({ kind, kind_detail, name, is_tunnel, service }, shape, zoom) {
    if (kind === "ferry") return drawn("roads", "ferry");
    const ours = (kind === "rail" ? RAILS : ROADS).get(kind_detail);
    if (shape !== LINE || (kind === "rail" && service && zoom < 14)) return null;
    if (is_tunnel) return SHOWN_TUNNELS.includes(ours) && drawn("tunnels", ours);
    return drawn(kind === "rail" ? "rail" : "roads", ours, name);
  },
  buildings({ kind, addr_housenumber, layer }, shape, zoom) {
    if (kind === "address") return label("number", addr_housenumber);
    return kind === "building" && zoom >= 14 && !(layer < 0) && drawn("buildings", kind); // Further out they are merged blots.
  },
  places(props) {
    const more = { rank: props.population ?? 0, fromZoom: props.min_zoom };
    const kind = SETTLEMENTS.get(props.kind_detail);
    return label(kind, props[NAME_IN_LANGUAGE] ?? props.name, kind === "district" ? { rank: more.rank } : more);
  },
  pois({ kind, name, min_zoom }, shape) {
    const ours = SIGHTS.get(kind) ?? "venue";
    const fromZoom = ours === "venue" ? Math.max(min_zoom, VENUES_FROM_ZOOM) : Math.max(min_zoom + 1, ours === "landmark" ? 16 : 14);
    return shape === POINT && label(ours, name, { rank: -min_zoom, fromZoom });
  },
};

// It knows the whole of its tile: all is land, and the sea is drawn over that.
const BACKDROP = { props: {}, geom: [], bbox: { minX: -Infinity, minY: -Infinity, maxX: Infinity, maxY: Infinity } };

/** A label in the margin around a tile is its neighbour's to draw. */
export function fromProtomaps(theirs, zoom, sizePx) {
  const isInMargin = ({ bbox }) => Math.min(bbox.minX, bbox.minY) < 0 || Math.max(bbox.maxX, bbox.maxY) > sizePx;
  const layers = new Map(theirs.size ? [["backdrop", [BACKDROP]]] : []);
  for (const [name, read] of Object.entries(READERS)) {
    for (const feature of theirs.get(name) ?? []) {
      const [layer, props] = read(feature.props, feature.geomType, zoom) || [];
      if (!layer || (layer === "labels" && isInMargin(feature))) continue;
      if (!layers.has(layer)) layers.set(layer, []);
      layers.get(layer).push({ ...feature, props });
    }
  }
  return layers;
}
