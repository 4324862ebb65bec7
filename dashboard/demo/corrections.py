from django.contrib.gis.geos import Point
from django.db import transaction
from django.db.models import Count

from accounts.models import Person
from analysis.core.corrections import Edit
from analysis.core.place_items import Category
from analysis.corrections.editing import note_corrections
from analysis.models import Correction, Place


def add_corrections(person: Person) -> None:
    """A name for the place that is visited most, a note on the last visit there, and a friend's house."""
    places = Place.objects.filter(owner=person, role="").alias(times=Count("visits")).order_by("-times", "key")
    usual = places[0]
    visit = usual.visits.latest("start")
    corrections = [
        Correction(edit=Edit.RENAME_PLACE, at=_spot(usual), text=f"{usual.name}, our usual"),
        Correction(edit=Edit.NOTE_VISIT, start=visit.start, end=visit.end, text="Planned the next holiday."),
    ]
    if house := places.filter(category="").exclude(pk=usual.pk).first():
        corrections.append(Correction(edit=Edit.CATEGORISE_PLACE, at=_spot(house), text=Category.FRIENDS))
    for correction in corrections:
        correction.owner = person
    with transaction.atomic():
        note_corrections(person.pk, Correction.objects.bulk_create(corrections))


def _spot(place: Place) -> Point:
    return Point(place.lon, place.lat, srid=4326)
