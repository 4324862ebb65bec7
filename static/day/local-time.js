// Between moments and the wall clock of where the person was, which need not be the browser's.
const DAY_MS = 86_400_000;

export function zoneAt(day, timeMs) {
  const entry = day.entries.findLast(({ startMs }) => startMs <= timeMs);
  return entry ? entry.zones[timeMs < entry.endMs ? 0 : 1] : day.zone;
}

/** A moment as the value of a datetime-local input. Swedish writes dates the ISO way. */
export const toWallClock = (timeMs, timeZone) => new Date(timeMs).toLocaleString("sv-SE", { timeZone }).replace(" ", "T").slice(0, 16);

/** The moment that an input's value means. Left as it was, it keeps its seconds; in a repeated hour, the nearer is meant. */
export function fromWallClock(value, timeZone, formerMs) {
  if (value === toWallClock(formerMs, timeZone)) return formerMs;
  const wallMs = Date.parse(`${value}Z`);
  const offsetMs = (timeMs) => Date.parse(`${toWallClock(timeMs, timeZone)}Z`) - timeMs;
  const candidates = [wallMs - DAY_MS, wallMs + DAY_MS].map((timeMs) => wallMs - offsetMs(timeMs));
  const real = candidates.filter((timeMs) => toWallClock(timeMs, timeZone) === value);
  return real.sort((a, b) => Math.abs(a - formerMs) - Math.abs(b - formerMs))[0] ?? candidates[0];
}
