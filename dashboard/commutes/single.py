"""One commute, with the points and waypoints behind its path."""

from analysis.models import Trip
from dashboard.commutes.figures import CommuteView, commute_view, path_view
from dashboard.commutes.scope import CommuteScope
from dashboard.day.points import PointView, day_points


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
        "waypoints": [spot for spots in trips.order_by("start").values_list("waypoints", flat=True) for spot in spots],
    }
