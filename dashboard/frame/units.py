"""Distances, durations and times as a person likes to read them."""

from datetime import date, datetime, timedelta

from django.utils import dateformat
from django.utils.formats import number_format
from django.utils.translation import gettext as _

from accounts.models import Person

METRES_PER_MILE = 1609.344
METRES_PER_FOOT = 0.3048


def distance(metres: float, person: Person) -> str:
    if person.distance_unit == Person.DistanceUnit.MILES:
        if metres < METRES_PER_MILE / 10:
            return _("%s ft") % _rounded(metres / METRES_PER_FOOT, 0)
        return _("%s mi") % _three_figures(metres / METRES_PER_MILE)
    if round(metres) < 1000:
        return _("%s m") % _rounded(metres, 0)
    return _("%s km") % _three_figures(metres / 1000)


def duration(length: float | timedelta) -> str:
    """Seconds or a timedelta in the two largest units. Hours run up to 48, as "30 h" reads better than "1 d 6 h"."""
    seconds = length.total_seconds() if isinstance(length, timedelta) else length
    if 0 < seconds < 59.5:
        return _("%d s") % max(1, round(seconds))
    hours, minutes = divmod(round(seconds / 60), 60)
    if hours == 0:
        return _("%d min") % minutes
    if hours < 48:
        return _("%(hours)d h %(minutes)d min") % {"hours": hours, "minutes": minutes} if minutes else _("%d h") % hours
    days, hours = divmod(round(seconds / 3600), 24)
    shown = {"days": _rounded(days, 0), "hours": hours}
    return (_("%(days)s d %(hours)d h") if hours else _("%(days)s d")) % shown


def clock(moment: datetime, person: Person) -> str:
    """The time of day in the moment's own zone."""
    return dateformat.time_format(moment.time(), "g:i A" if person.clock == Person.ClockFormat.HOURS_12 else "H:i")


def day(when: date) -> str:
    # Translators: a date, in the letters of Django's date filter.
    return dateformat.format(when, _("j M Y"))


def _three_figures(value: float) -> str:
    return _rounded(value, 1 if value < 99.95 else 0)


def _rounded(value: float, places: int) -> str:
    return number_format(f"{value:.{places}f}", places, force_grouping=True)
