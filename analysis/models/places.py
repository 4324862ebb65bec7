from django.db import models
from django.db.models.functions import Coalesce, NullIf, Replace
from django.utils.translation import gettext_lazy as _

from accounts.models import Person
from analysis.core.places.items import Category, Role
from analysis.models.columns import Located

ROLE_TITLES = {Role.HOME.value: _("Home"), Role.WORK.value: _("Work")}
# By the field that they word, the best first.
WHEREABOUTS = {"near": _("near %s"), "district": _("A place in %s"), "town": _("A place in %s")}
UNNAMED = _("Unnamed place")
# Those that go only by where they are. The one such place in a town may bear the town's name.
UNNAMED_PLACES = models.Q(role="") & (models.Q(name="") | models.Q(name=models.F("town"), found_name=models.F("town")))
CATEGORIES = [(category.value, category.value) for category in Category]


def title_of(name: str, role: str, near: str = "", district: str = "", town: str = "", plain_name: str = "") -> str:
    """What a place is called on a page, in the reader's language."""
    texts = zip(WHEREABOUTS.values(), (near, district, town), strict=True)
    where = (wording % text for wording, text in texts if text)
    return str(name or ROLE_TITLES.get(role) or plain_name or next(where, UNNAMED))


def title_in_sql() -> models.Case:
    """The same, to search by."""
    return models.Case(
        models.When(~models.Q(name=""), then="name"),
        *(models.When(role=role, then=models.Value(str(title))) for role, title in ROLE_TITLES.items()),
        *(
            models.When(~models.Q((field, "")), then=_worded(str(wording), field))
            for field, wording in WHEREABOUTS.items()
        ),
        default=models.Value(str(UNNAMED)),
        output_field=models.TextField(),
    )


def address_in_sql() -> Coalesce:
    return Coalesce(NullIf("reported_address", models.Value("")), "map_address", output_field=models.TextField())


def _worded(wording: str, field: str) -> Replace:
    return Replace(models.Value(wording), models.Value("%s"), models.F(field), output_field=models.TextField())


class Place(Located):
    owner = models.ForeignKey(Person, models.CASCADE, db_index=False)
    key = models.CharField(max_length=30)  # That of its own PlaceKey.
    radius_m = models.FloatField()
    town = models.TextField(blank=True)
    country = models.CharField(max_length=2, blank=True)
    role = models.CharField(choices=[(role.value, role.value) for role in Role], blank=True)
    map_name = models.TextField(blank=True)
    near = models.TextField(blank=True, db_default="")  # The nearest street.
    map_address = models.TextField(blank=True, db_default="")
    district = models.TextField(blank=True, db_default="")  # Only where there is no street.
    map_version = models.CharField(max_length=64, blank=True)  # Of all that those four and the category rest on.
    reported_address = models.TextField(blank=True, db_default="")
    found_name = models.TextField(blank=True)  # These two are what it would have without any correction.
    found_category = models.CharField(choices=CATEGORIES, blank=True)
    name = models.TextField()  # Empty where it goes by its role, or by where it is: show `title`.
    category = models.CharField(choices=CATEGORIES, blank=True)
    hidden = models.BooleanField(default=False)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["owner", "key"], name="one_place_per_key")]

    @property
    def title(self) -> str:
        return title_of(self.name, self.role, self.near, self.district, self.town)

    @property
    def address(self) -> str:
        return self.reported_address or self.map_address


class PlaceKey(models.Model):
    """The key in a place's URL, and where its visits lie before any correction. A merged place has several.

    A rebuild leaves these rows, and each place that is found again takes the nearest.
    """

    owner = models.ForeignKey(Person, models.CASCADE, db_index=False)
    key = models.CharField(max_length=30)
    lat = models.FloatField()
    lon = models.FloatField()
    radius_m = models.FloatField()
    place = models.ForeignKey(Place, models.SET_NULL, null=True, related_name="place_keys")
    is_alias = models.BooleanField(default=False)  # Its visits have since become one cluster with another's.

    class Meta:
        constraints = [models.UniqueConstraint(fields=["owner", "key"], name="one_row_per_place_key")]


class Period(Located):
    """A home or a workplace, corrections included. An open end is null."""

    owner = models.ForeignKey(Person, models.CASCADE)
    role = models.CharField(choices=[(role.value, role.value) for role in (Role.HOME, Role.WORK)])
    start = models.DateTimeField(null=True)
    end = models.DateTimeField(null=True)
    provisional = models.BooleanField(default=False)
    corrected = models.BooleanField(default=False)
