"""From a whole history's visits to its places, homes and workplaces."""

from collections import Counter
from collections.abc import Callable, Sequence

import numpy as np
from numpy.typing import NDArray

from analysis.core.corrections import PLACE_EDITS, Correction, Edit
from analysis.core.geo import to_degrees, to_xyz_m
from analysis.core.items import Visit
from analysis.core.places.clustering import NO_CLUSTER, ROUNDS
from analysis.core.places.grouping import GHOST_WITHIN_M, SIZE_UNIT_MS, Grouping
from analysis.core.places.home_work import Found, find_homes, find_works
from analysis.core.places.items import Category, Finding, Name, Period, Place, Places, Role
from analysis.core.places.periods import bounds_ms, corrected_periods
from analysis.core.places.visit_columns import VisitColumns
from ingest.reports import ReportedPlace

type Namer = Callable[[float, float, float], Name | None]  # What the map has at a latitude, longitude and radius.

ROLE_NAMES = {Role.HOME: "Home", Role.WORK: "Work"}
ROLE_EDITS = {Role.HOME: {Edit.SET_HOME}, Role.WORK: {Edit.SET_WORK, Edit.NO_WORK}}
UNNAMED = "Unnamed place"


def find_places(
    visits: Sequence[Visit],
    *,
    corrections: Sequence[Correction] = (),
    reported_places: Sequence[ReportedPlace] = (),
    namer: Namer | None = None,
    airport_name: Callable[[str], str] = str,
) -> Places:
    """Group visits, given in time order, into named places, and find the homes and workplaces among them."""
    if not visits:
        homes, works = (_corrected(Found([], Finding.NOT_ENOUGH), role, corrections) for role in ROLE_EDITS)
        return Places([], homes.periods, works.periods, homes.finding, works.finding, [])

    columns = VisitColumns.of(visits)
    grouping = Grouping(visits, columns)
    grouping.apply(correction for correction in corrections if correction.edit in PLACE_EDITS)
    reported = {
        grouping.nearest(to_xyz_m(place.lat_deg, place.lon_deg), GHOST_WITHIN_M): place for place in reported_places
    }

    def called(role: Role) -> NDArray[np.bool_]:
        labelled = [label for label, place in reported.items() if label is not None and place.label == role]
        return np.array([visit.reported_label == role for visit in visits]) | np.isin(grouping.labels, labelled)

    homes = _corrected(
        find_homes(columns, grouping.labels, grouping.centres_m, called(Role.HOME)), Role.HOME, corrections
    )
    at_home = _visits_to(homes.periods, grouping)
    works = _corrected(
        find_works(columns, grouping.labels, grouping.centres_m, at_home, called(Role.WORK)), Role.WORK, corrections
    )
    place_roles = {
        label: role
        for role, found in ((Role.WORK, works), (Role.HOME, homes))
        for period in found.periods
        if (label := _label_of(period, grouping)) is not None
    }
    grouping.absorb_ghosts(set(place_roles))

    at_airport = np.array([bool(visit.airport) for visit in visits])
    is_role = [_visits_to(homes.periods, grouping), _visits_to(works.periods, grouping), at_airport]
    roles = [Role(role) for role in np.select(is_role, [Role.HOME, Role.WORK, Role.AIRPORT], Role.PLAIN).tolist()]
    on_commute = _stops_on_commute(columns, roles)

    places = []
    for label, rows in grouping.members().items():
        role = place_roles.get(label, Role.AIRPORT if at_airport[rows].all() else Role.PLAIN)
        if role == Role.PLAIN and on_commute[rows].all() and label not in grouping.edited:
            continue
        given_name = reported[label].name if label in reported else ""
        places.append(_place(label, rows, role, given_name, visits, grouping, namer, airport_name))
    places.sort(key=lambda place: place.visits[0])
    return Places(places, homes.periods, works.periods, homes.finding, works.finding, roles)


def _corrected(found: Found, role: Role, corrections: Sequence[Correction]) -> Found:
    corrections = [correction for correction in corrections if correction.edit in ROLE_EDITS[role]]
    periods = corrected_periods(found.periods, corrections)
    return Found(periods, Finding.FOUND if periods else Finding.NONE if corrections else found.finding)


def _label_of(period: Period, grouping: Grouping) -> int | None:
    return grouping.nearest(to_xyz_m(period.lat_deg, period.lon_deg))


def _visits_to(periods: Sequence[Period], grouping: Grouping) -> NDArray[np.bool_]:
    """The visits to each period's place while the period lasted."""
    there = np.zeros(len(grouping.labels), bool)
    for period in periods:
        from_ms, until_ms = bounds_ms(period)
        during = (grouping.columns.end_ms > from_ms) & (grouping.columns.start_ms < until_ms)
        there |= during & (grouping.labels == _label_of(period, grouping)) & (grouping.labels != NO_CLUSTER)
    return there


def _stops_on_commute(columns: VisitColumns, roles: Sequence[Role]) -> NDArray[np.bool_]:
    """Brief stops between home and work, such as a long red light. Day after day they would add up to a place."""
    role = np.array(roles)
    is_brief = (columns.duration_ms < SIZE_UNIT_MS) & (role == Role.PLAIN)
    longer = np.flatnonzero(~is_brief)
    around, following = np.pad(role[longer], 1, constant_values=""), np.searchsorted(longer, np.arange(len(role)))
    before, after = around[following], around[following + 1]
    return is_brief & (before != after) & np.isin(before, list(ROLE_NAMES)) & np.isin(after, list(ROLE_NAMES))


def _place(
    label: int,
    rows: NDArray,
    role: Role,
    given_name: str,
    visits: Sequence[Visit],
    grouping: Grouping,
    namer: Namer | None,
    airport_name: Callable[[str], str],
) -> Place:
    lat_deg, lon_deg = map(float, to_degrees(grouping.centres_m[label]))
    accuracy_m = grouping.columns.accuracy_m[rows]
    radius_m = float(np.clip(2 * np.sort(accuracy_m)[len(rows) // 2], ROUNDS[0].radius_m, ROUNDS[-1].radius_m))
    best = visits[rows[accuracy_m.argmin()]]

    if role == Role.AIRPORT:
        on_map: Name | None = Name(airport_name(best.airport), Category.TRANSPORT)
    elif role in ROLE_NAMES:
        on_map = Name(ROLE_NAMES[role])
    else:
        on_map = namer(lat_deg, lon_deg, radius_m) if namer else None
    on_map = on_map or Name(best.town or UNNAMED)
    reported_names = Counter(visits[row].reported_name for row in rows.tolist() if visits[row].reported_name)
    reported_name = reported_names.most_common(1)[0][0] if reported_names and role not in ROLE_NAMES else ""
    return Place(
        lat_deg,
        lon_deg,
        radius_m,
        tuple(rows.tolist()),
        grouping.names.get(label) or given_name or reported_name or on_map.text,
        best.town,
        best.country,
        role,
        grouping.categories.get(label, on_map.category),
        label in grouping.hidden,
    )
