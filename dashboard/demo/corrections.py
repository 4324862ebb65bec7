"""What the demo's lead would have corrected by hand."""

from collections.abc import Iterator

from django.contrib.gis.geos import Point
from django.db import transaction
from django.db.models import Count

from accounts.models import Person
from analysis.core.corrections import Edit
from analysis.core.places.items import Category
from analysis.lookup import place_at
from analysis.models import Correction, Place
from analysis.schedule import corrections_changed
from simulation import Life

# Away from the town's map a place is called after its own town, until someone names it.
NAMES_AWAY = {
    "Lodging in Lisbon": ("Guesthouse in Lisbon", Category.LODGING),
    "Lodging in the country": ("Grandma's cottage", Category.FRIENDS),
    "Lodging in Montréal": ("Léa's flat", Category.FRIENDS),
    "Lodging in Rome": ("Hotel in Rome", Category.LODGING),
    "Sight 1 in Rome": ("The old baths", Category.CULTURE),
    "Sight 2 in Rome": ("Trattoria by the bridge", Category.FOOD),
    "Sight 3 in Rome": ("Gardens with the view", Category.OUTDOORS),
    "Sight 4 in Rome": ("Morning market", Category.SHOP),
    "Sight 5 in Rome": ("Sculpture gallery", Category.CULTURE),
    "Sight 6 in Rome": ("The best ice cream", Category.FOOD),
}


def add_corrections(person: Person, life: Life) -> None:
    corrections = [*_names_away(person, life), _note_on_the_usual_place(person)]
    for correction in corrections:
        correction.owner = person
    with transaction.atomic():
        corrections_changed(person.pk, Correction.objects.bulk_create(corrections))


def _names_away(person: Person, life: Life) -> Iterator[Correction]:
    for place in dict.fromkeys(visit.place for visit in life.visits if visit.place.name in NAMES_AWAY):
        at = Point(place.lon_deg, place.lat_deg, srid=4326)
        if place_at(person.pk, at):
            name, category = NAMES_AWAY[place.name]
            yield Correction(edit=Edit.RENAME_PLACE, at=at, text=name)
            yield Correction(edit=Edit.CATEGORISE_PLACE, at=at, text=category)


def _note_on_the_usual_place(person: Person) -> Correction:
    places = Place.objects.filter(owner=person, role="", category=Category.FOOD).alias(times=Count("visits"))
    visit = places.order_by("-times", "lat")[0].visits.latest("start")
    return Correction(edit=Edit.NOTE_VISIT, start=visit.start, end=visit.end, text="Planned the next holiday.")
