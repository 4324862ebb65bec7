// How the street map looks: pale and low in contrast, so that a person's own places and trips stand out on it.
// Its layers and kinds come from roads/building/map_layers.py, or from js/map/protomaps.js. Land and water match the world map.
import { BENEATH } from "../js/map/street-tiles.js";

const PALETTES = {
  light: {
    land: "#f1efe8", water: "#c5dde5", town: "#ebe8df", wood: "#dde6d4", park: "#d8e6cd", square: "#f7f5f0", sand: "#f3ecd9",
    building: "#e0dcd1", buildingEdge: "#d4cfc2", road: "#ffffff", highway: "#fbf0d2", roadEdge: "#d3cdbe",
    distantRoad: "#cdc6b4", path: "#c9c3b3", rail: "#c0bcb4", border: "#b3aca0",
    placeText: "#474f52", text: "#6b706e", parkText: "#587350", waterText: "#4d7686", venueText: "#7a6a58", faintText: "#94968f",
    ferry: "#a3c4d0",
  },
  dark: {
    land: "#1e2629", water: "#0e1a21", town: "#222a2e", wood: "#1d2b27", park: "#1e2f28", square: "#273034", sand: "#262b2a",
    building: "#2a3337", buildingEdge: "#303b3f", road: "#38444a", highway: "#4b5250", roadEdge: "#1b2225",
    distantRoad: "#39454a", path: "#3c484c", rail: "#434d52", border: "#526267",
    placeText: "#b4c0c2", text: "#8d9a9d", parkText: "#7d9d88", waterText: "#6b92a3", venueText: "#a89c8c", faintText: "#6b787c",
    ferry: "#223845",
  },
};

// Each kind's width in pixels at some zooms, from the narrowest, which is drawn first.
const ROAD_WIDTHS = {
  service: [[14, 0.6], [16, 2], [19, 14]],
  minor: [[12, 0.5], [14, 1.6], [16, 5], [19, 28]],
  runway: [[11, 1.5], [16, 20], [19, 140]],
  medium: [[10, 0.3], [11, 0.55], [12, 1.5], [14, 2.8], [16, 7], [19, 34]],
  major: [[8, 0.6], [10, 0.8], [11, 1.2], [12, 2.4], [14, 4], [16, 8.5], [19, 40]],
  highway: [[5, 0.3], [8, 1], [10, 1.6], [12, 2.8], [14, 4.2], [16, 9], [19, 42]],
};
const EDGED_FROM_ZOOM = 12; // Further out a road is too thin for an edge, and is one darker line.
const TYPEFACE = '"Inter Variable", system-ui, sans-serif';

const ofKind = (...kinds) => (_, feature) => kinds.includes(feature.props.kind);
const widening = (stops) => protomapsL.exp(1.5, stops);

/** The paint and label rules of a theme, as protomaps-leaflet takes them. */
export function streetStyle(theme) {
  const colours = PALETTES[theme];
  const paintRules = [...groundRules(colours), ...roadRules(colours)];
  return {
    paintRules: [...paintRules.map((rule) => ({ ...rule, dataLayer: BENEATH + rule.dataLayer })), ...paintRules],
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
  const wash = (context) => Object.assign(context, { fillStyle: colours.land, globalAlpha: 1 }).fillRect(0, 0, 2 ** 16, 2 ** 16);
  return [
    { dataLayer: "backdrop", symbolizer: { draw: wash } },
    area("earth", "land", colours.land, seamless(colours.land)),
    // Too rough to enlarge, and it would end in a straight line where the wide squares begin.
    ...["town", "sand", "wood"].map((kind) => ({ ...area("cover", kind, colours[kind], { opacity: 0.7 }), maxzoom: 7 })),
    ...["town", "sand", "wood", "park"].map((kind) => area("ground", kind, colours[kind])),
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
    line("roads", "ferry", colours.ferry, 1, { dash: [5, 4], lineCap: "butt" }),
    line("roads", "path", colours.path, widening([[14, 0.5], [19, 1.8]]), dashed),
    ...roads.map(([kind, width]) => ({
      ...line("roads", kind, colours.roadEdge, (zoom) => width(zoom) + Math.min(width(zoom) * 0.6, 1.4)),
      minzoom: EDGED_FROM_ZOOM,
    })),
    ...roads.map(([kind, width]) => line("roads", kind, surface(kind), width)),
    line("rail", "tram", colours.rail, widening([[14, 0.4], [19, 1.4]]), { opacity: 0.6 }),
    line("rail", "train", colours.rail, rail),
    { ...line("borders", "state", colours.border, 0.7, { ...dashed, opacity: 0.6 }), minzoom: 4, maxzoom: 11 },
    { ...line("borders", "country", colours.border, 0.8), maxzoom: 7 },
    { ...line("borders", "country", colours.border, 1, { dash: [6, 3], lineCap: "butt" }), minzoom: 8 },
  ];
}

/** In order of precedence where labels collide. */
function labelRules(colours) {
  const lettering = (font, fill) => ({ labelProps: ["name"], font: `${font} ${TYPEFACE}`, fill, stroke: colours.land });
  // A label may say itself from which zoom it is worth showing.
  const labels = (kind, fromZoom, maxzoom, symbolizer) => ({
    dataLayer: "labels",
    filter: (zoom, { props }) => props.kind === kind && zoom >= (props.fromZoom ?? fromZoom),
    maxzoom,
    sort: (one, other) => (other.rank ?? 0) - (one.rank ?? 0),
    symbolizer,
  });
  const text = (font, fill, look) => new protomapsL.CenteredTextSymbolizer({ ...lettering(font, fill), width: 1.2, lineHeight: 1.3, ...look });
  const label = (kind, fromZoom, maxzoom, font, fill, look) => labels(kind, fromZoom, maxzoom, labelledOnce(text(font, fill, look)));
  const capitals = { textTransform: "uppercase", letterSpacing: 0.6 };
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
    label("country", 2, 6, "600 11px", colours.text, capitals),
    { ...label("city", 11, 9, "550 12px", colours.placeText), minzoom: 4 },
    { ...label("city", 11, 14, "600 15px", colours.placeText), minzoom: 10 },
    { ...label("state", 5, 7, "500 10px", colours.faintText, capitals), minzoom: 5 },
    { ...label("town", 11, 10, "11px", colours.placeText), minzoom: 6 },
    { ...label("town", 11, 15, "600 13px", colours.placeText), minzoom: 11 },
    { ...label("village", 11, 16, "500 12px", colours.placeText), minzoom: 8 },
    label("district", 13, 15, "500 11px", colours.text),
    label("station", 14, 22, "500 11px", colours.placeText),
    label("water", 11, 22, "italic 11px", colours.waterText),
    along("roads", ["highway", "major", "medium"], 14, "11px", colours.text),
    along("rivers", ["river"], 13, "italic 11px", colours.waterText),
    along("roads", ["minor"], 16, "11px", colours.text),
    label("park", 16, 22, "italic 11px", colours.parkText),
    label("landmark", 17, 22, "11px", colours.text),
    label("venue", 17, 22, "10.5px", colours.venueText),
    labels("number", 19, 22, new protomapsL.Padding(3, text("9.5px", colours.faintText, { width: 0 }))),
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
