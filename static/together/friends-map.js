import { createMap, fit } from "../js/map.js";
import { showFriends } from "./friends.js";

const TOWN_ZOOM = 12; // Any closer, and a town's centre would pass for an address.

const map = createMap();
fit(map, await showFriends(map));
map.setZoom(Math.min(map.getZoom(), TOWN_ZOOM), { animate: false });
