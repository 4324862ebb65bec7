"""Names for places from the installed OpenStreetMap regions."""

from analysis.core.place_items import Category, Name
from analysis.core.places import Namer
from roads.atlas import Atlas

LEAST_SEARCH_RADIUS_M = 100.0  # A large building's label can lie this far from where someone sat.


def namer_for(atlas: Atlas) -> Namer:
    def best_name(lat_deg: float, lon_deg: float, radius_m: float) -> Name | None:
        names = atlas.names_near(lat_deg, lon_deg, max(radius_m, LEAST_SEARCH_RADIUS_M))
        return Name(names[0].text, Category(names[0].category)) if names else None

    return best_name
