"""The offline base map: its settings, and the data that is the same for everyone, so that browsers may keep it."""

import gzip
from functools import cache

from django.conf import settings
from django.http import Http404, HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import render
from django.views.decorators.cache import cache_control
from django.views.decorators.http import require_safe

from analysis.geodata.towns import largest_towns
from roads.mercator import Tile

TOWNS_PER_TILE = 80
DEEPEST_TOWN_ZOOM = 10
KEPT_S = 30 * 24 * 3600


@require_safe
def map_settings(request: HttpRequest) -> HttpResponse:
    return render(request, "maps/settings.html")


@require_safe
def map_area_parts(request: HttpRequest) -> HttpResponse:
    return render(request, "maps/parts.html")


@require_safe
@cache_control(private=True, max_age=KEPT_S)
def countries(request: HttpRequest, scale: str) -> HttpResponse:
    return HttpResponse(_packed_countries(scale), "application/json", headers={"Content-Encoding": "gzip"})


@cache
def _packed_countries(scale: str) -> bytes:
    return gzip.compress((settings.NODE_MODULES / f"world-atlas/countries-{scale}.json").read_bytes(), 4)


@require_safe
@cache_control(private=True, max_age=KEPT_S)
def towns(request: HttpRequest, z: int, x: int, y: int) -> JsonResponse:
    if z > DEEPEST_TOWN_ZOOM or max(x, y) >= 2**z:
        raise Http404
    west, south, east, north = Tile(z, x, y).bounds
    found = largest_towns(south, west, north, east, TOWNS_PER_TILE)
    rows = [{"name": t.name, "lat": t.lat_deg, "lon": t.lon_deg, "population": t.population} for t in found]
    return JsonResponse(rows, safe=False)
