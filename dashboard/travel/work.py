"""Time and days at the workplace. A shift belongs to the date on which it starts, so a night is one day's work."""

from datetime import date, timedelta
from typing import TypedDict

import numpy as np
from django.contrib.postgres.aggregates import ArrayAgg

from accounts.models import Person
from analysis.core.places.items import Role
from base.times import DAY_S
from dashboard import totals
from dashboard.frame.ranges import DateRange
from dashboard.travel.days import DAY_ZERO, counts_by, covered, day_numbers, number_of, united


class WorkWeek(TypedDict):
    first_date: date
    seconds: float


def work_days_by_month(person: Person, dates: DateRange) -> dict[str, int]:
    firsts, lasts, seconds = _shifts(person, dates)
    days = covered(firsts, np.where(seconds > DAY_S, lasts, firsts))
    return counts_by("M", united([days], *dates.bounds))


def work_by_week(person: Person, dates: DateRange) -> list[WorkWeek]:
    """Every week from the first to the last with any work. They add up to the range's time at work."""
    firsts, _, seconds = _shifts(person, dates)
    if not len(firsts):
        return []
    days = np.maximum(firsts, number_of(dates.bounds[0]))
    start = DateRange.week_of(DAY_ZERO + timedelta(int(days.min())), person.week_start).bounds[0]
    weekly = np.bincount((days - number_of(start)) // 7, seconds).tolist()
    return [{"first_date": start + timedelta(weeks=week), "seconds": total} for week, total in enumerate(weekly)]


def _shifts(person: Person, dates: DateRange) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    at_work = totals.visits_in(person, dates).filter(role=Role.WORK)
    found = at_work.aggregate(a=day_numbers("start_date"), b=day_numbers("end_date"), c=ArrayAgg("seconds"))
    firsts, lasts, seconds = (column or [] for column in found.values())
    return np.array(firsts, np.int64), np.array(lasts, np.int64), np.array(seconds, float)
