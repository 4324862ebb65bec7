"""What modes, roles, categories and rejections are called on a page."""

from django.utils.translation import gettext_lazy as _

from analysis.core.items import Mode, Reason
from analysis.core.places.items import Category, Role

MODES = {
    Mode.WALK: _("Walk"),
    Mode.RUN: _("Run"),
    Mode.CYCLE: _("Cycle"),
    Mode.DRIVE: _("Drive"),
    Mode.RAIL: _("Rail"),
    Mode.BOAT: _("Boat"),
    Mode.SKI: _("Ski"),
    Mode.LIFT: _("Lift"),
    Mode.FLIGHT: _("Flight"),
    Mode.UNKNOWN: _("Moving"),
}
ROLES = {Role.HOME: _("Home"), Role.WORK: _("Work"), Role.AIRPORT: _("Airport")}
CATEGORIES = {
    Category.FOOD: _("Food and drink"),
    Category.SHOP: _("Shop"),
    Category.FRIENDS: _("Friends and family"),
    Category.EDUCATION: _("Education"),
    Category.HEALTH: _("Health"),
    Category.SPORT: _("Sport"),
    Category.CULTURE: _("Culture"),
    Category.OUTDOORS: _("Outdoors"),
    Category.LODGING: _("Lodging"),
    Category.TRANSPORT: _("Transport"),
    Category.SERVICES: _("Services"),
}
REASONS = {
    Reason.OFF_LAND: _("Out at sea, with no crossing around it"),
    Reason.BEFORE_LAUNCH: _("Dated before its app existed"),
    Reason.JITTER: _("A jump away and straight back"),
    Reason.IMPOSSIBLE_SPEED: _("Too far to have reached in the time"),
    Reason.BY_OWNER: _("Rejected by you"),
}
