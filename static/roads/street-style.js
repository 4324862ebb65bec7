// How the street map looks: pale and low in contrast, so that a person's own places and trips stand out on it.
// roads/building/map_layers.py decides which layers and kinds there are. Land and water match the world map.

const PALETTES = {
  light: {
    land: "#f1efe8", water: "#c5dde5", town: "#ebe8df", wood: "#dde6d4", park: "#d8e6cd", square: "#f7f5f0",
    building: "#e0dcd1", buildingEdge: "#d4cfc2", road: "#ffffff", highway: "#fbf0d2", roadEdge: "#d3cdbe",
    distantRoad: "#cdc6b4", path: "#c9c3b3", rail: "#c0bcb4", border: "#b3aca0",
    placeText: "#474f52", text: "#6b706e", parkText: "#587350", waterText: "#4d7686",
  },
  dark: {
    land: "#1e2629", water: "#0e1a21", town: "#222a2e", wood: "#1d2b27", park: "#1e2f28", square: "#273034",
    building: "#2a3337", buildingEdge: "#303b3f", road: "#38444a", highway: "#4b5250", roadEdge: "#1b2225",
    distantRoad: "#39454a", path: "#3c484c", rail: "#434d52", border: "#526267",
    placeText: "#b4c0c2", text: "#8d9a9d", parkText: "#7d9d88", waterText: "#6b92a3",
  },
};

// Each kind's width in pixels at some zooms, from the narrowest, which is drawn first.
const ROAD_WIDTHS = {
  service: [[14, 0.6], [16, 2], [19, 14]],
  minor: [[12, 0.5], [14, 1.6], [16, 5], [19, 28]],
  runway: [[11, 1.5], [16, 20], [19, 140]],
  medium: [[11, 0.9], [12, 1.5], [14, 2.8], [16, 7], [19, 34]],
  major: [[8, 0.6], [10, 1.2], [12, 2.4], [14, 4], [16, 8.5], [19, 40]],
  highway: [[8, 1], [10, 1.6], [12, 2.8], [14, 4.2], [16, 9], [19, 42]],
};
const EDGED_FROM_ZOOM = 12; // Further out a road is too thin for an edge, and is one darker line.
const TYPEFACE = '"Inter Variable", system-ui, sans-serif';

const ofKind = (...kinds) => (_, feature) => kinds.includes(feature.props.kind);
const widening = (stops) => protomapsL.exp(1.5, stops);

/** The paint and label rules of a theme, as protomaps-leaflet takes them. */
export function streetStyle(theme) {
  const colours = PALETTES[theme];
  return {
    paintRules: [...groundRules(colours), ...roadRules(colours)],
    labelRules: labelRules(colours),
    tasks: [document.fonts.load(`12px ${TYPEFACE}`)],
  };
}

function area(dataLayer, kind, fill, look = {}) {
  return { dataLayer, filter: kind && ofKind(kind), symbolizer: new protomapsL.PolygonSymbolizer({ fill, ...look }) };
}

function line(dataLayer, kind, color, width, look = {}) {
  const symbolizer = new protomapsL.LineSymbolizer({ color, width, lineCap: "round", lineJoin: "round", ...look });
  return { dataLayer, filter: ofKind(kind), symbolizer };
}

function groundRules(colours) {
  const seamless = (stroke) => ({ stroke, width: 1 }); // Land and sea come in pieces.
  return [
    area("earth", "land", colours.land, seamless(colours.land)),
    ...["town", "wood", "park"].map((kind) => area("ground", kind, colours[kind])),
    area("earth", "sea", colours.water, seamless(colours.water)),
    line("rivers", "stream", colours.water, widening([[12, 0.6], [15, 1.2], [19, 6]])),
    line("rivers", "river", colours.water, widening([[9, 0.8], [14, 3], [19, 16]])),
    area("water", null, colours.water),
    area("ground", "pier", colours.land),
    area("ground", "square", colours.square),
    area("buildings", null, colours.building, { stroke: colours.buildingEdge, width: (zoom) => (zoom > 15 ? 0.8 : 0.1) }),
  ];
}

function roadRules(colours) {
  const roads = Object.entries(ROAD_WIDTHS).map(([kind, stops]) => [kind, widening(stops)]);
  const surface = (kind) => (zoom) => (zoom < EDGED_FROM_ZOOM ? colours.distantRoad : (colours[kind] ?? colours.road));
  const rail = widening([[10, 0.6], [15, 1.2], [19, 3]]);
  const dashed = { dash: [3, 2], lineCap: "butt" };
  return [
    ...roads.map(([kind, width]) => line("tunnels", kind, colours.distantRoad, width, { opacity: 0.3, lineCap: "butt" })),
    line("tunnels", "train", colours.rail, rail, { ...dashed, opacity: 0.5 }),
    line("roads", "path", colours.path, widening([[14, 0.5], [19, 1.8]]), dashed),
    ...roads.map(([kind, width]) => ({
      ...line("roads", kind, colours.roadEdge, (zoom) => width(zoom) + Math.min(width(zoom) * 0.6, 1.4)),
      minzoom: EDGED_FROM_ZOOM,
    })),
    ...roads.map(([kind, width]) => line("roads", kind, surface(kind), width)),
    line("rail", "tram", colours.rail, widening([[14, 0.4], [19, 1.4]]), { opacity: 0.6 }),
    line("rail", "train", colours.rail, rail),
    line("borders", "country", colours.border, 1, { dash: [6, 3], lineCap: "butt" }),
  ];
}

/** In order of precedence where labels collide. */
function labelRules(colours) {
  const lettering = (font, fill) => ({ labelProps: ["name"], font: `${font} ${TYPEFACE}`, fill, stroke: colours.land });
  const label = (kinds, minzoom, maxzoom, font, fill) => ({
    dataLayer: "labels",
    filter: ofKind(...kinds),
    minzoom,
    maxzoom,
    sort: (one, other) => (other.rank ?? 0) - (one.rank ?? 0),
    symbolizer: labelledOnce(new protomapsL.CenteredTextSymbolizer({ ...lettering(font, fill), width: 1.2, lineHeight: 1.3 })),
  });
  const along = (dataLayer, kinds, minzoom, font, fill) => ({
    dataLayer,
    filter: ofKind(...kinds),
    minzoom,
    symbolizer: new protomapsL.LineLabelSymbolizer({
      ...lettering(font, fill),
      width: 2.5,
      position: protomapsL.LineLabelPlacement.Center,
      repeatDistance: 350,
    }),
  });
  return [
    label(["city"], 11, 14, "600 15px", colours.placeText),
    label(["town"], 11, 15, "600 13px", colours.placeText),
    label(["village"], 11, 16, "500 12px", colours.placeText),
    label(["district"], 13, 15, "500 11px", colours.text),
    label(["station"], 14, 22, "500 11px", colours.placeText),
    label(["water"], 11, 22, "italic 11px", colours.waterText),
    along("roads", ["highway", "major", "medium"], 14, "11px", colours.text),
    along("rivers", ["river"], 13, "italic 11px", colours.waterText),
    along("roads", ["minor"], 16, "11px", colours.text),
    label(["park"], 16, 22, "italic 11px", colours.parkText),
    label(["landmark"], 17, 22, "11px", colours.text),
  ];
}

/** Keeps a name from standing twice side by side, as when a station is mapped both as a point and as a building. */
function labelledOnce(symbolizer) {
  const padded = new protomapsL.Padding(6, symbolizer);
  return {
    place: (layout, geometry, feature) =>
      padded
        .place(layout, geometry, feature)
        ?.map((label) => ({ ...label, deduplicationKey: feature.props.name, deduplicationDistance: 200 })),
  };
}
