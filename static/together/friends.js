// Friends who share where they are, on any map.
import { poll } from "../js/api.js";
import { Crowd, pin, popup } from "../js/map.js";
import { distance, duration } from "../js/units.js";

const REFRESH_MS = 20_000;

function friendPin(friend, map) {
  const turns = Math.round((map.getCenter().lng - friend.lon) / 360); // To this side of the date line.
  const marker = pin([friend.lat, friend.lon + 360 * turns], { tone: "friends", title: friend.name, text: [...friend.name][0].toUpperCase() });
  const precision = friend.is_exact
    ? friend.accuracy_m && interpolate(gettext("To within %s"), [distance(friend.accuracy_m)])
    : gettext("Town only: the pin is its centre");
  const age = () => interpolate(gettext("%s ago"), [duration(Math.max(1, (Date.now() - new Date(friend.seen_at)) / 1000))]);
  return marker.bindPopup(() => popup(friend.name, [friend.town, age()].filter(Boolean).join(" · "), precision));
}

/** Keep a pin on the map for each friend. Resolves to where they first are. */
export async function showFriends(map) {
  const crowd = new Crowd(map, (count) => interpolate(ngettext("%s friend", "%s friends", count), [count]));
  let pins = [];
  let drawn;
  async function refresh(isFirst = false) {
    const friends = await poll("friends/").catch(() => null); // Without an answer, no pin passes for where they are now.
    if (friends?.length !== 0) setTimeout(refresh, REFRESH_MS);
    if (!isFirst) document.dispatchEvent(new Event("maps-changed")); // A friend's squares are lent while they are in them.
    if (drawn === (drawn = JSON.stringify(friends))) return; // Leaves an open popup open.
    pins = (friends ?? []).filter(({ lat }) => lat !== null).map((friend) => friendPin(friend, map));
    crowd.show(pins);
  }
  await refresh(true);
  return pins.map((marker) => marker.getLatLng());
}
