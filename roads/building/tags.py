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
    ("amenity", "public_bath dojo dive_centre", Claimant.VENUE, "sport"),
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
    ("tourism", "attraction", Claimant.PREMISES, "culture"),
    ("tourism", "viewpoint picnic_site", Claimant.PARK, "outdoors"),
    ("leisure", "stadium sports_centre water_park golf_course ice_rink", Claimant.LANDMARK, "sport"),
    ("leisure", "fitness_centre sports_hall swimming_pool bowling_alley sauna dance", Claimant.VENUE, "sport"),
    ("leisure", "amusement_arcade escape_game indoor_play hackerspace", Claimant.VENUE, "culture"),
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

# A square's tile gives a value without its key. These are the usual values of the keys whose rule is for ANY.
USUAL_VALUES = {
    "shop": """
        agrarian alcohol antiques appliance art baby_goods bag bakery bathroom_furnishing bed beverages bicycle boat
        bookmaker books boutique butcher camera candles cannabis car car_parts caravan carpet charity cheese chemist
        chocolate clothes coffee collector computer confectionery convenience copyshop cosmetics country_store craft
        curtain dairy deli doityourself doors e-cigarette electrical electronics erotic fabric farm fashion
        fashion_accessories fireplace flooring florist food frame frozen_food funeral_directors furniture games
        garden_centre gas general gift golf greengrocer grocery haberdashery hairdresser_supply hardware health_food
        hearing_aids herbalist hifi household_linen houseware hunting interior_decoration jewelry kiosk kitchen leather
        lighting locksmith lottery medical_supply mobile_phone model money_lender motorcycle motorcycle_repair music
        musical_instrument newsagent nutrition_supplements nuts optician outdoor outpost paint party pasta pastry
        pawnbroker perfumery pet pet_grooming photo pottery rental scuba_diving seafood second_hand sewing shoe_repair
        shoes spices sports stationery storage_rental supermarket tailor tattoo tea telecommunication ticket tiles
        tobacco tool_hire toys trade trophy tyres vacuum_cleaner variety_store video video_games watches weapons
        wholesale window_blind wine wool
    """,
    "craft": """
        blacksmith brewery builder carpenter caterer cleaning clockmaker distillery dressmaker electrician
        electronics_repair gardener glaziery goldsmith handicraft hvac jeweller joiner key_cutter metal_construction
        painter photographer photographic_laboratory plumber printer roofer sawmill shoemaker signmaker stonemason
        tiler upholsterer watchmaker window_construction winery
    """,
}
_RULE_OF_VALUE = {value: rule for (_, value), rule in reversed(_RULE_OF.items())} | {
    value: _RULE_OF[key, ANY] for key, values in USUAL_VALUES.items() for value in values.split()
}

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
        yield address_of(number, street), "", Claimant.ADDRESS


def address_of(number: str, street: str) -> str:
    return (f"{number} {street}" if NUMBER_COMES_FIRST.search(street) else f"{street} {number}")[:MAX_NAME_LENGTH]


def rule_for_value(value: str) -> tuple[Claimant | None, str]:
    """Of several values, as in "cafe;bar", the first decides."""
    return _RULE_OF_VALUE.get(value.partition(";")[0], (None, ""))


def _rule_for(tags: Mapping[str, str]) -> tuple[Claimant | None, str]:
    if tags.get("station") == "subway":  # It lies under other things, which are the likelier reason to be there.
        return Claimant.PREMISES, "transport"
    for key in _KEYS:
        if (value := tags.get(key)) and (rule := _RULE_OF.get((key, value)) or _RULE_OF.get((key, ANY))):
            return rule
    return None, ""
