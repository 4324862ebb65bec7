"""Has those trips wait for another fit that lie in a region or a square which has come or gone.

Changes need the analysis lock.
"""

from collections.abc import Iterable, Sequence
from math import cos, radians

from django.contrib.gis.geos import GEOSGeometry, MultiPolygon, Polygon
from django.db.models import QuerySet

from analysis import models
from analysis.core.commutes.road_fit import NETWORKS
from analysis.models.timeline import UNFITTED
from analysis.schedule import FITS, News, tell
from base.times import EARLIEST_MS, from_ms
from roads.installed import installed_bounds
from roads.mercator import Tile
from roads.models import Square
from roads.squares import stored
from roads.squares.grid import SQUARE_ZOOM

MOST_CHECKS_A_STEP = 5000
MARGIN_DEG = 0.05  # Of latitude. A trip may begin some way from the nearest road, or be fitted to one well aside.


def knows_roads(owner_id: int) -> bool:
    """Every trip has heard of every change."""
    known = dict(models.KnownRegion.objects.filter(owner_id=owner_id).values_list("build", "unchecked_from"))
    return known == dict.fromkeys(installed_bounds()) and not _new_squares(owner_id).exists()


def check_some_trips(owner_id: int) -> None:
    """The next ones in time."""
    _note_regions(owner_id)
    regions = models.KnownRegion.objects.filter(owner_id=owner_id, unchecked_from__isnull=False)
    squares = list(_new_squares(owner_id).select_for_update())  # A download takes no analysis lock.
    changed = [(region.unchecked_from, region.bounds) for region in regions]
    changed += [(square.unchecked_from, Tile.of_key(square.key).bounds) for square in squares]
    if not changed:
        return
    trips = models.Trip.objects.filter(owner_id=owner_id, start__gte=min(start for start, _ in changed if start))
    end = trips.order_by("start").values_list("start", flat=True)[MOST_CHECKS_A_STEP:].first()
    _unfit(trips.filter(start__lt=end) if end else trips, [bounds for _, bounds in changed])
    if end is None:
        regions.filter(removed=True).delete()
    regions.update(unchecked_from=end)
    Square.objects.filter(pk__in=[square.pk for square in squares]).update(unchecked_from=end)


def drop_squares(owner_id: int, squares: QuerySet[Square]) -> None:
    """Their trips hear of it at once, as a note of where the squares lay would tell where the person has been."""
    held = map(Tile.of_key, squares.filter(size_bytes__gt=0).values_list("key", flat=True))
    if bounds := [square.bounds for square in held if square.zoom == SQUARE_ZOOM]:
        _unfit(models.Trip.objects.filter(owner_id=owner_id, fitted=True), bounds)
        FITS.cancel(owner_id)  # A run under way has read what is now gone.
        tell(owner_id, News.SQUARES_CHANGED)
    stored.drop(squares)


def _new_squares(owner_id: int) -> QuerySet[Square]:
    return stored.rows_of(owner_id).filter(unchecked_from__isnull=False)


def _note_regions(owner_id: int) -> None:
    installed, known = installed_bounds(), models.KnownRegion.objects.filter(owner_id=owner_id)
    earliest = from_ms(EARLIEST_MS)
    known.filter(removed=False).exclude(build__in=installed).update(removed=True, unchecked_from=earliest)
    known.bulk_create(
        models.KnownRegion(owner_id=owner_id, build=build, bounds=installed[build], unchecked_from=earliest)
        for build in installed.keys() - set(known.values_list("build", flat=True))
    )


def _unfit(trips: QuerySet[models.Trip], bounds: Iterable[Sequence[float]]) -> None:
    inside = trips.filter(mode__in=NETWORKS, path__intersects=_area(bounds))
    inside.exclude(fit_version=UNFITTED).update(fit_version=UNFITTED)


def _area(bounds: Iterable[Sequence[float]]) -> GEOSGeometry:
    """A path's longitudes run on past the date line."""
    boxes = []
    for west, south, east, north in bounds:
        aside_deg = MARGIN_DEG / cos(radians(min(max(-south, north), 85)))
        west, south, east, north = west - aside_deg, south - MARGIN_DEG, east + aside_deg, north + MARGIN_DEG
        boxes += [Polygon.from_bbox((west + turn_deg, south, east + turn_deg, north)) for turn_deg in (-360, 0, 360)]
    return MultiPolygon(boxes, srid=4326).unary_union
