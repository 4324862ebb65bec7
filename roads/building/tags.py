"""Which OpenStreetMap tags make something worth naming a place after, and as what."""

import re
from collections.abc import Iterator, Mapping

from roads.names import Kind

ANY = "*"

# Key, values, kind and category. The first key that an object has decides, and a listed value comes before ANY.
RULES = [
    ("aeroway", "aerodrome terminal", Kind.LANDMARK, "transport"),
    ("railway", "station halt", Kind.STATION, "transport"),
    ("railway", "tram_stop subway_entrance", Kind.MINOR, "transport"),
    ("aerialway", "station", Kind.VENUE, "transport"),
    ("amenity", "bus_station ferry_terminal", Kind.STATION, "transport"),
    ("amenity", "school college university", Kind.LANDMARK, "education"),
    ("amenity", "hospital", Kind.LANDMARK, "health"),
    ("amenity", "theatre conference_centre exhibition_centre", Kind.LANDMARK, "culture"),
    ("amenity", "restaurant cafe bar pub fast_food food_court ice_cream biergarten", Kind.VENUE, "food"),
    ("amenity", "kindergarten childcare library music_school language_school driving_school", Kind.VENUE, "education"),
    ("amenity", "clinic doctors dentist pharmacy nursing_home", Kind.VENUE, "health"),
    ("amenity", "cinema arts_centre community_centre events_venue nightclub casino", Kind.VENUE, "culture"),
    ("amenity", "place_of_worship monastery planetarium music_venue social_centre", Kind.VENUE, "culture"),
    ("amenity", "marketplace", Kind.VENUE, "shop"),
    ("amenity", "public_bath dojo", Kind.VENUE, "sport"),
    ("amenity", "fuel car_rental car_wash", Kind.VENUE, "transport"),
    ("amenity", "bank post_office townhall police courthouse fire_station veterinary", Kind.VENUE, "services"),
    ("amenity", "social_facility coworking_space research_institute studio prison", Kind.PREMISES, "services"),
    ("amenity", "parking charging_station", Kind.MINOR, "transport"),
    ("amenity", "grave_yard", Kind.PARK, "outdoors"),
    ("shop", "mall department_store", Kind.LANDMARK, "shop"),
    ("shop", "hairdresser beauty massage laundry dry_cleaning car_repair travel_agency", Kind.VENUE, "services"),
    ("shop", "vacant no", None, ""),
    ("shop", ANY, Kind.VENUE, "shop"),
    ("tourism", "museum zoo theme_park aquarium", Kind.LANDMARK, "culture"),
    ("tourism", "hotel hostel motel guest_house alpine_hut wilderness_hut camp_site", Kind.VENUE, "lodging"),
    ("tourism", "apartment chalet caravan_site", Kind.PREMISES, "lodging"),
    ("tourism", "gallery", Kind.VENUE, "culture"),
    ("tourism", "viewpoint picnic_site", Kind.PARK, "outdoors"),
    ("leisure", "stadium sports_centre water_park golf_course ice_rink", Kind.LANDMARK, "sport"),
    ("leisure", "fitness_centre sports_hall swimming_pool bowling_alley sauna dance", Kind.VENUE, "sport"),
    ("leisure", "pitch track horse_riding marina", Kind.PREMISES, "sport"),
    ("leisure", "park garden playground dog_park nature_reserve beach_resort", Kind.PARK, "outdoors"),
    ("healthcare", ANY, Kind.VENUE, "health"),
    ("historic", "castle fort palace ruins archaeological_site", Kind.VENUE, "culture"),
    ("office", ANY, Kind.PREMISES, "services"),
    ("craft", ANY, Kind.PREMISES, "services"),
    ("man_made", "works", Kind.PREMISES, ""),
    ("natural", "beach peak", Kind.PARK, "outdoors"),
    ("landuse", "cemetery allotments recreation_ground", Kind.PARK, "outdoors"),
    ("place", "square", Kind.PARK, "outdoors"),
    ("highway", "services rest_area", Kind.VENUE, "transport"),
    ("highway", "bus_stop", Kind.MINOR, "transport"),
    ("building", "train_station", Kind.STATION, "transport"),
    ("building", ANY, Kind.PREMISES, ""),
]
_RULE_OF = {(key, value): (kind, category) for key, values, kind, category in RULES for value in values.split()}
_KEYS = list(dict.fromkeys(key for key, *_ in RULES))

# The extract does not say which country it is, but the street's language tells where the number goes.
NUMBER_COMES_FIRST = re.compile(
    r"^(Rue|Avenue|Boulevard|Chemin|Route|Allée|Impasse|Place|Quai|Cours)\b"
    r"|\b(Street|Road|Avenue|Lane|Drive|Way|Close|Court|Place|Boulevard|Crescent|Terrace|Square|Gardens|Grove"
    r"|Highway|Parkway|Circle|Trail|Hill|Row|Walk|Mews|Parade|Broadway)( (North|South|East|West)\w*)?$"
)
MAX_TEXT_LENGTH = 120


def names_of(tags: Mapping[str, str]) -> Iterator[tuple[str, str, Kind]]:
    """The text, category and kind of each name that a point or an area offers: its own, and its address."""
    if name := tags.get("name") or tags.get("brand"):
        kind, category = _rule_for(tags)
        if kind:
            yield name[:MAX_TEXT_LENGTH], category, kind
    number, street = tags.get("addr:housenumber"), tags.get("addr:street") or tags.get("addr:place")
    if number and street:
        address = f"{number} {street}" if NUMBER_COMES_FIRST.search(street) else f"{street} {number}"
        yield address[:MAX_TEXT_LENGTH], "", Kind.ADDRESS


def _rule_for(tags: Mapping[str, str]) -> tuple[Kind | None, str]:
    if tags.get("station") == "subway":  # It lies under other things, which are the likelier reason to be there.
        return Kind.PREMISES, "transport"
    for key in _KEYS:
        if (value := tags.get(key)) and (rule := _RULE_OF.get((key, value)) or _RULE_OF.get((key, ANY))):
            return rule
    return None, ""
