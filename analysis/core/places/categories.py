"""The category that a name plainly tells, in the languages that are written in Latin letters and most travelled in."""

import re

from analysis.core.places.items import Category
from base.text import fold

# Without accents. A word that begins with "-" may end a compound, and "_" stands for a space.
TELLING_WORDS = {
    Category.FOOD: """
        cafe caffe cafeteria coffee espresso kaffee kaffeehaus koffie kahvila kawiarnia tearoom tea_room salon_de_the
        -restaurant restaurante ristorante ravintola restauracja brasserie bistro bistrot trattoria osteria pizzeria
        pizza creperie taverna taberna tavern taqueria diner steakhouse grill sushi ramen burger burgers kebab imbiss
        bar pub biergarten gasthaus wirtshaus brauhaus cerveceria gelateria eiscafe starbucks mcdonalds mcdonald's kfc
    """,
    Category.LODGING: """
        -hotel hotell hotelli hostel hostal motel albergo pousada guesthouse guest_house b&b bed_and_breakfast suites
        jugendherberge auberge_de_jeunesse camping campingplatz campsite campground ibis novotel hilton marriott
    """,
    Category.SHOP: """
        supermarket supermarkt supermarche supermercado supermercato hypermarche grocery shop store boutique mall
        shopping einkaufszentrum centre_commercial centro_comercial centro_commerciale bookshop bookstore librairie
        buchhandlung bakery boulangerie patisserie backerei bakkerij panaderia boucherie metzgerei baumarkt
        aldi lidl ikea tesco carrefour walmart edeka rewe migros monoprix
    """,
    Category.EDUCATION: """
        school college university universite universitat universidad universita universiteit ecole lycee -schule
        escuela colegio scuola kindergarten library -bibliothek bibliotheque biblioteca
    """,
    Category.HEALTH: """
        hospital hopital ospedale -krankenhaus -ziekenhuis clinic clinique clinica -klinik -klinikum dentist dental
        dentiste zahnarzt -arztpraxis medical pharmacy pharmacie farmacia -apotheke apotheek
    """,
    Category.SPORT: """
        gym fitness crossfit yoga stadium stade -stadion estadio stadio piscine piscina swimming_pool schwimmbad
        hallenbad freibad sporthalle gymnase tennis golf bowling climbing sports_centre sports_center leisure_centre
    """,
    Category.CULTURE: """
        -museum musee museo museu gallery theatre -theater teatro cinema cinemas kino zoo aquarium cathedral cathedrale
        catedral church eglise -kirche iglesia chiesa mosque mosquee synagogue
    """,
    Category.SERVICES: """
        town_hall city_hall hotel_de_ville mairie rathaus ayuntamiento post_office police_station fire_station
        barber barbershop barber_shop hairdresser coiffeur coiffure friseur peluqueria banque sparkasse
    """,
}
# These also say where something else is, as in "Park Hotel" and "Café de la Gare", and so count only alone.
SETTING_WORDS = {
    Category.TRANSPORT: """
        station gare -bahnhof hbf stazione estacion estacao airport aeroport aeropuerto aeroporto flughafen
        car_park parking parkhaus parkplatz
    """,
    Category.OUTDOORS: """
        park parc parque parco stadtpark gardens jardin jardins giardino beach plage playa spiaggia praia
        nature_reserve forest foret playground
    """,
}
# "Church Street" is no church, and an office park is no park.
NOT_WHAT_IT_SAYS = re.compile(
    r"\b\w+ (street|st|road|rd|lane|ln|avenue|ave|drive|way|close|square|hill|terrace)\b"
    r"|\b(rue|avenue|av|boulevard|bd|place|quai|chemin|route|allee|calle|avenida|rua|via|viale|piazza)\b.*"
    r"|\b(business|office|industrial|retail|science|technology) park\b|\bpower station\b"
)


def _pattern(words: dict[Category, str]) -> re.Pattern[str]:
    """The first word in a name wins, and of two that begin together the longer, as in "Hôtel de Ville"."""
    spelled = sorted(((word, category) for category, text in words.items() for word in text.split()), key=_longest)
    choices = (
        rf"(?P<{category}_{number}>{r'\w*' * word.startswith('-')}{word.lstrip('-').replace('_', ' ')})"
        for number, (word, category) in enumerate(spelled)
    )
    return re.compile(rf"\b(?:{'|'.join(choices)})\b")


def _longest(entry: tuple[str, Category]) -> int:
    return -len(entry[0])


_PATTERNS = (_pattern(TELLING_WORDS), _pattern(SETTING_WORDS))


def category_told_by(name: str) -> Category:
    words = NOT_WHAT_IT_SAYS.sub(" ", fold(name))
    found = next(filter(None, (pattern.search(words) for pattern in _PATTERNS)), None) if name else None
    return Category((found.lastgroup or "").partition("_")[0] if found else "")
