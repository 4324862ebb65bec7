// The person's units, for the little text that scripts write. dashboard/frame/units.py does the same for templates.
const { clock: hours, distanceUnit } = document.body.dataset;
const language = document.documentElement.lang;

export const usesMiles = distanceUnit === "mi";

export function distance(metres) {
  const [small, smallM, large, largeM, largeFromM] = usesMiles
    ? [gettext("%s ft"), 0.3048, gettext("%s mi"), 1609.344, 160.9344]
    : [gettext("%s m"), 1, gettext("%s km"), 1000, 999.5];
  const [text, value] = metres < largeFromM ? [small, metres / smallM] : [large, metres / largeM];
  const places = text === large && value < 99.95 ? 1 : 0;
  return interpolate(text, [value.toLocaleString(language, { minimumFractionDigits: places, maximumFractionDigits: places })]);
}

export function duration(seconds) {
  if (seconds > 0 && seconds < 59.5) return interpolate(gettext("%s s"), [Math.max(1, Math.round(seconds))]);
  const parts = (...pairs) => pairs.filter(([, count]) => count).map(([text, count]) => interpolate(text, [count.toLocaleString(language)]));
  const [minutes, wholeHours] = [Math.round(seconds / 60), Math.round(seconds / 3600)];
  const shown = minutes < 48 * 60
    ? parts([gettext("%s h"), Math.floor(minutes / 60)], [gettext("%s min"), minutes % 60])
    : parts([gettext("%s d"), Math.floor(wholeHours / 24)], [gettext("%s h"), wholeHours % 24]);
  return shown.join(" ") || interpolate(gettext("%s min"), [0]);
}

/** The time of day in a zone, never the browser's own. */
export function clock(moment, timeZone, options = {}) {
  const style = hours === "12" ? { hourCycle: "h12", hour: "numeric" } : { hourCycle: "h23", hour: "2-digit" };
  return new Date(moment).toLocaleTimeString(language, { timeZone, minute: "2-digit", ...style, ...options });
}
