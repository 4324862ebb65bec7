/**
 * Leaflet draws 179 E and 179 W a world apart. Given all the longitudes to show, this returns converters to Leaflet's
 * positions that keep them together, by cutting the globe in the widest stretch that has none.
 */
export function sameWorld(longitudes) {
  const sorted = Float64Array.from(longitudes, (lon) => lon - 360 * Math.round(lon / 360)).sort();
  let [widest, middle] = [-1, 0];
  sorted.forEach((lon, index) => {
    const stretch = (sorted[index + 1] ?? sorted[0] + 360) - lon;
    if (stretch > widest) [widest, middle] = [stretch, lon + stretch / 2 - 180];
  });
  const shift = (lon) => 360 * Math.round((middle - lon) / 360);
  return {
    position: ({ lat, lon }) => L.latLng(lat, lon + shift(lon)),
    path: (path) => path.map(([lon, lat]) => L.latLng(lat, lon + shift(path[0][0]))),
  };
}
