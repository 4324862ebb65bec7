"""Routes, weekdays and months, as the page shows them and the API returns them."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from datetime import date, datetime, time
from typing import TypedDict

from numpy.typing import NDArray

from accounts.models import Person
from analysis.core.commutes.habits import durations, weekday_habits
from analysis.core.commutes.routes import Commute, Route
from analysis.models import Trip
from base.times import DAY_S, from_ms
from dashboard.commutes.scope import CommuteScope
from dashboard.day.points import PointView, day_points
from dashboard.frame import units


class RouteView(TypedDict):
    id: str
    direction: str
    commutes: int
    share: float
    mode: str
    distance_m: int
    typical_s: float
    bad_day_s: float | None
    fitted: bool
    path: list[list[float]]


class WeekdayView(TypedDict):
    direction: str
    weekday: int
    commutes: int
    departure: time
    route: str
    typical_s: float
    bad_day_s: float | None


class MonthView(TypedDict):
    month: date
    commutes: int
    seconds: float


class CommuteView(TypedDict):
    id: int
    start: datetime
    end: datetime
    direction: str
    route: str
    mode: str
    distance_m: int
    duration_s: float
    fitted: bool
    timed: bool


def route_views(commutes: Sequence[Commute]) -> list[RouteView]:
    """The most used first. A share is of the commutes in the same direction."""
    by_route: dict[Route, list[Commute]] = defaultdict(list)
    for commute in commutes:
        by_route[commute.route].append(commute)
    totals = Counter(commute.route.direction for commute in commutes)
    views = [_route_view(route, taken, totals[route.direction]) for route, taken in by_route.items()]
    return sorted(views, key=lambda view: -view["commutes"])


def _route_view(route: Route, taken: Sequence[Commute], total: int) -> RouteView:
    typical_s, bad_day_s = durations(taken)
    return {
        "id": route.key,
        "direction": route.direction,
        "commutes": len(taken),
        "share": round(len(taken) / total, 3),
        "mode": Counter(commute.mode for commute in taken).most_common(1)[0][0].value,
        "distance_m": round(route.distance_m),
        "typical_s": typical_s,
        "bad_day_s": bad_day_s,
        "fitted": route.fitted,
        "path": path_view(route.path),
    }


def weekday_views(commutes: Sequence[Commute]) -> list[WeekdayView]:
    views: list[WeekdayView] = []
    for direction in dict.fromkeys(commute.route.direction for commute in commutes):
        for habit in weekday_habits([commute for commute in commutes if commute.route.direction == direction]):
            typical_s, bad_day_s = durations(habit.commutes)
            views.append(
                {
                    "direction": direction,
                    "weekday": habit.weekday,
                    "commutes": len(habit.commutes),
                    "departure": time_of_day(habit.departure_s),
                    "route": habit.route.key,
                    "typical_s": typical_s,
                    "bad_day_s": bad_day_s,
                }
            )
    return views


def moved_on(usual: Sequence[Commute], commutes: Sequence[Commute]) -> date | None:
    """The date of the first commute after a move, if some of these came before it."""
    return from_ms(usual[0].start_ms, usual[0].zone).date() if len(usual) < len(commutes) else None


def month_views(commutes: Sequence[Commute]) -> list[MonthView]:
    """Every month from the first commute's to the last's, also those with none."""
    by_month = defaultdict(list)
    for commute in commutes:
        start = from_ms(commute.start_ms, commute.zone)
        by_month[start.year * 12 + start.month - 1].append(commute.duration_s)
    return [
        {
            "month": date(month // 12, month % 12 + 1, 1),
            "commutes": len(by_month[month]),
            "seconds": sum(by_month[month]),
        }
        for month in range(min(by_month, default=0), max(by_month, default=-1) + 1)
    ]


def commute_view(commute: Commute) -> CommuteView:
    return {
        "id": commute.start_ms,
        "start": from_ms(commute.start_ms, commute.zone),
        "end": from_ms(commute.end_ms, commute.zone),
        "direction": commute.route.direction,
        "route": commute.route.key,
        "mode": commute.mode.value,
        "distance_m": round(commute.distance_m),
        "duration_s": commute.duration_s,
        "fitted": commute.fitted,
        "timed": commute.timed,
    }


def path_view(path: NDArray) -> list[list[float]]:
    return path.round(5).tolist()


def clock_text(clock: time, person: Person) -> str:
    return units.clock(datetime.combine(date.min, clock), person)


def time_of_day(since_midnight_s: float) -> time:
    return time(*divmod(int(since_midnight_s % DAY_S // 60), 60))


class CommuteDetail(CommuteView):
    path: list[list[float]]
    points: list[PointView]
    waypoints: list[list[float]]


def commute_detail(scope: CommuteScope, time_ms: int) -> CommuteDetail:
    commute = scope.at(time_ms)
    view = commute_view(commute)
    trips = Trip.objects.filter(owner=scope.person, start__gte=view["start"], start__lt=view["end"])
    return {
        **view,
        "path": path_view(commute.path),
        "points": day_points(scope.person, view["start"], view["end"])["points"],
        "waypoints": [
            position
            for positions in trips.order_by("start").values_list("waypoints", flat=True)
            for position in positions
        ],
    }
