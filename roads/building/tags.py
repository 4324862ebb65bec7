"""Which OpenStreetMap tags make something worth naming a place after, and as what."""

import re
from collections.abc import Iterator, Mapping

from roads.names import Claimant

ANY = "*"

# Key, values, kind and category. The first key that an object has decides, and a listed value comes before ANY.
RULES = [
    ("aeroway", "aerodrome terminal", Claimant.LANDMARK, "transport"),
    ("railway", "station halt", Claimant.STATION, "transport"),
    ("railway", "tram_stop subway_entrance", Claimant.MINOR, "transport"),
    ("aerialway", "station", Claimant.VENUE, "transport"),
    ("amenity", "bus_station ferry_terminal", Claimant.STATION, "transport"),
    ("amenity", "school college university", Claimant.LANDMARK, "education"),
    ("amenity", "hospital", Claimant.LANDMARK, "health"),
    ("amenity", "theatre conference_centre exhibition_centre", Claimant.LANDMARK, "culture"),
    ("amenity", "restaurant cafe bar pub fast_food food_court ice_cream biergarten", Claimant.VENUE, "food"),
    (
        "amenity",
        "kindergarten childcare library music_school language_school driving_school",
        Claimant.VENUE,
        "education",
    ),
    ("amenity", "clinic doctors dentist pharmacy nursing_home", Claimant.VENUE, "health"),
    ("amenity", "cinema arts_centre community_centre events_venue nightclub casino", Claimant.VENUE, "culture"),
    ("amenity", "place_of_worship monastery planetarium music_venue social_centre", Claimant.VENUE, "culture"),
    ("amenity", "marketplace", Claimant.VENUE, "shop"),
    ("amenity", "public_bath dojo", Claimant.VENUE, "sport"),
    ("amenity", "fuel car_rental car_wash", Claimant.VENUE, "transport"),
    ("amenity", "bank post_office townhall police courthouse fire_station veterinary", Claimant.VENUE, "services"),
    ("amenity", "social_facility coworking_space research_institute studio prison", Claimant.PREMISES, "services"),
    ("amenity", "parking charging_station", Claimant.MINOR, "transport"),
    ("amenity", "grave_yard", Claimant.PARK, "outdoors"),
    ("shop", "mall department_store", Claimant.LANDMARK, "shop"),
    ("shop", "hairdresser beauty massage laundry dry_cleaning car_repair travel_agency", Claimant.VENUE, "services"),
    ("shop", "vacant no", None, ""),
    ("shop", ANY, Claimant.VENUE, "shop"),
    ("tourism", "museum zoo theme_park aquarium", Claimant.LANDMARK, "culture"),
    ("tourism", "hotel hostel motel guest_house alpine_hut wilderness_hut camp_site", Claimant.VENUE, "lodging"),
    ("tourism", "apartment chalet caravan_site", Claimant.PREMISES, "lodging"),
    ("tourism", "gallery", Claimant.VENUE, "culture"),
    ("tourism", "viewpoint picnic_site", Claimant.PARK, "outdoors"),
    ("leisure", "stadium sports_centre water_park golf_course ice_rink", Claimant.LANDMARK, "sport"),
    ("leisure", "fitness_centre sports_hall swimming_pool bowling_alley sauna dance", Claimant.VENUE, "sport"),
    ("leisure", "pitch track horse_riding marina", Claimant.PREMISES, "sport"),
    ("leisure", "park garden playground dog_park nature_reserve beach_resort", Claimant.PARK, "outdoors"),
    ("healthcare", ANY, Claimant.VENUE, "health"),
    ("historic", "castle fort palace ruins archaeological_site", Claimant.VENUE, "culture"),
    ("office", ANY, Claimant.PREMISES, "services"),
    ("craft", ANY, Claimant.PREMISES, "services"),
    ("man_made", "works", Claimant.PREMISES, ""),
    ("natural", "beach peak", Claimant.PARK, "outdoors"),
    ("landuse", "cemetery allotments recreation_ground", Claimant.PARK, "outdoors"),
    ("place", "square", Claimant.PARK, "outdoors"),
    ("highway", "services rest_area", Claimant.VENUE, "transport"),
    ("highway", "bus_stop", Claimant.MINOR, "transport"),
    ("building", "train_station", Claimant.STATION, "transport"),
    ("building", ANY, Claimant.PREMISES, ""),
]
_RULE_OF = {(key, value): (kind, category) for key, values, kind, category in RULES for value in values.split()}
_KEYS = list(dict.fromkeys(key for key, *_ in RULES))

# The extract does not say which country it is, but the street's language tells where the number goes.
NUMBER_COMES_FIRST = re.compile(
    r"^(Rue|Avenue|Boulevard|Chemin|Route|Allée|Impasse|Place|Quai|Cours)\b"
    r"|\b(Street|Road|Avenue|Lane|Drive|Way|Close|Court|Place|Boulevard|Crescent|Terrace|Square|Gardens|Grove"
    r"|Highway|Parkway|Circle|Trail|Hill|Row|Walk|Mews|Parade|Broadway)( (North|South|East|West)\w*)?$"
)
MAX_NAME_LENGTH = 120


def names_of(tags: Mapping[str, str]) -> Iterator[tuple[str, str, Claimant]]:
    """The text, category and kind of each name that a point or an area offers: its own, and its address."""
    if name := tags.get("name") or tags.get("brand"):
        kind, category = _rule_for(tags)
        if kind:
            yield name[:MAX_NAME_LENGTH], category, kind
    number, street = tags.get("addr:housenumber"), tags.get("addr:street") or tags.get("addr:place")
    if number and street:
        address = f"{number} {street}" if NUMBER_COMES_FIRST.search(street) else f"{street} {number}"
        yield address[:MAX_NAME_LENGTH], "", Claimant.ADDRESS


def _rule_for(tags: Mapping[str, str]) -> tuple[Claimant | None, str]:
    if tags.get("station") == "subway":  # It lies under other things, which are the likelier reason to be there.
        return Claimant.PREMISES, "transport"
    for key in _KEYS:
        if (value := tags.get(key)) and (rule := _RULE_OF.get((key, value)) or _RULE_OF.get((key, ANY))):
            return rule
    return None, ""
