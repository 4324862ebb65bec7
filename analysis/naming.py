"""Names for places from the installed OpenStreetMap regions."""

from analysis.core.places.items import Category, Namer, PlaceName
from roads.atlas import Atlas

LEAST_SEARCH_RADIUS_M = 100.0  # A large building's label can lie this far from where someone sat.
LEAST_VENUE_REACH_M = 40.0  # A café farther off is somewhere else, even if nothing nearer has a name.
NAMED_FROM_AFAR = (Category.NONE, Category.TRANSPORT)  # Addresses, streets and stations.


def namer_for(atlas: Atlas) -> Namer:
    def best_name(lat_deg: float, lon_deg: float, radius_m: float) -> PlaceName | None:
        names = atlas.names_near(lat_deg, lon_deg, max(radius_m, LEAST_SEARCH_RADIUS_M))
        reach_m = max(radius_m, LEAST_VENUE_REACH_M)
        best = next((name for name in names if name.category in NAMED_FROM_AFAR or name.distance_m <= reach_m), None)
        return PlaceName(best.text, Category(best.category)) if best else None

    return best_name
