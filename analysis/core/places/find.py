"""From a whole history's visits to its places, homes and workplaces."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace

import numpy as np
from msgspec import Struct, structs
from numpy.typing import NDArray

from analysis.core.corrections import PLACE_EDITS, Correction, Edit
from analysis.core.geo import to_degrees, to_xyz_m
from analysis.core.items import Position
from analysis.core.places.clustering import NO_CLUSTER, ROUNDS
from analysis.core.places.grouping import SIZE_UNIT_MS, Grouping, cluster_visits
from analysis.core.places.home_work import Found, find_homes, find_works
from analysis.core.places.items import (
    NO_PLACE,
    Category,
    Finding,
    Namer,
    Period,
    Place,
    PlaceName,
    Places,
    Reported,
    Role,
)
from analysis.core.places.periods import bounds_ms, corrected_periods
from analysis.core.places.vague import GHOST_WITHIN_M
from analysis.core.places.visit_columns import VisitColumns
from base.pieces import Pieces
from ingest.reports import ReportedPlace

ROLE_EDITS = {Role.HOME: {Edit.SET_HOME}, Role.WORK: {Edit.SET_WORK, Edit.NO_WORK}}
_ROLES = np.array([Role.PLAIN, Role.HOME, Role.WORK, Role.AIRPORT], object)
PLACES_A_PIECE = 20  # Looking one up on a city's map takes a few milliseconds.
NEIGHBOURHOOD_DEG = 0.02


def find_places(
    visits: VisitColumns,
    *,
    corrections: Sequence[Correction] = (),
    reported_places: Sequence[ReportedPlace] = (),
    namer: Namer = lambda *_: PlaceName(),
    airport_name: Callable[[str], str] = str,
) -> Pieces[Places]:
    """Group visits, given in time order, into named places, and find the homes and workplaces among them."""
    if not visits:
        homes, works = (_corrected(Found([], Finding.NOT_ENOUGH), role, corrections, visits) for role in ROLE_EDITS)
        return Places([], homes.periods, works.periods, homes.finding, works.finding, np.empty(0, np.intp), [])

    grouping = Grouping(visits, (yield from cluster_visits(visits)))
    yield
    corrections = _apply(corrections, grouping)
    reported = {
        grouping.nearest(to_xyz_m(place.lat_deg, place.lon_deg), GHOST_WITHIN_M): place for place in reported_places
    }
    labels, centres_m = grouping.labels, grouping.centres_m

    def called(role: Role) -> NDArray[np.bool_]:
        labelled = [label for label, place in reported.items() if label is not None and place.label == role]
        return (visits.reported_label == role.value) | np.isin(labels, labelled)

    homes = _corrected(find_homes(visits, labels, centres_m, called(Role.HOME)), Role.HOME, corrections, visits)
    yield
    at_home = _visits_to(homes.periods, grouping)
    works = _corrected(
        find_works(visits, labels, centres_m, at_home, called(Role.WORK)), Role.WORK, corrections, visits
    )
    yield
    place_roles = {
        label: role
        for role, found in ((Role.WORK, works), (Role.HOME, homes))
        for period in found.periods
        if (label := _label_of(period, grouping)) is not None
    }
    grouping.absorb_ghosts(set(place_roles))

    at_airport = visits.airport != ""
    at_home, at_work = _visits_to(homes.periods, grouping), _visits_to(works.periods, grouping)
    roles = _ROLES[np.select([at_home, at_work, at_airport], [1, 2, 3])].tolist()
    is_brief = (visits.duration_ms < SIZE_UNIT_MS) & ~(at_home | at_work | at_airport)
    on_commute = _between_home_and_work(is_brief, at_home, at_work & ~at_home)
    is_unreported = (visits.reported_name == "") & (visits.reported_address == "")
    all_at_airport, all_on_commute, all_unreported = (
        _true_of_all(grouping.labels, marks) for marks in (at_airport, on_commute, is_unreported)
    )

    places = {}
    for count, group in enumerate(_groups(grouping)):
        if count % PLACES_A_PIECE == 0:
            yield
        role = place_roles.get(group.label, Role.AIRPORT if all_at_airport[group.label] else Role.PLAIN)
        if role == Role.PLAIN and all_on_commute[group.label] and group.label not in grouping.edited:
            continue
        listed_name = reported[group.label].name if group.label in reported else ""
        told = Reported(listed_name) if all_unreported[group.label] else _reported(group, role, listed_name, visits)
        if role == Role.AIRPORT:
            on_map = PlaceName(airport_name(visits.airport[group.best]), Category.TRANSPORT)
        else:
            on_map = namer(group.centre, group.radius_m, told)
        places[group.label] = _place(group, role, told, on_map, grouping)
    _lend_town_names(places, grouping)
    in_order = sorted(places, key=lambda label: places[label].visits[0])
    numbers = np.full(len(centres_m) + 1, NO_PLACE)  # By label. The last is NO_CLUSTER's.
    numbers[in_order] = np.arange(len(in_order))
    listed = [places[label] for label in in_order]
    return Places(listed, homes.periods, works.periods, homes.finding, works.finding, numbers[grouping.labels], roles)


def _apply(corrections: Sequence[Correction], grouping: Grouping) -> list[Correction]:
    """Edit the places. Returns the corrections of home and work, which go along when their place is moved or merged."""
    of_periods: list[Correction] = []
    seen = []
    for correction in corrections:
        if correction.edit in PLACE_EDITS:
            grouping.apply(correction)
            continue
        if correction.at and (label := grouping.nearest(to_xyz_m(*correction.at))) is not None:
            seen.append((len(of_periods), label, grouping.centres_m[label].copy()))
        of_periods.append(correction)
    for index, label, then_m in seen:
        if not np.array_equal(then_m, now_m := grouping.centres_m[grouping.joined[label]]):
            of_periods[index] = replace(of_periods[index], at=_positions(now_m[None])[0])
    return of_periods


def _corrected(found: Found, role: Role, corrections: Sequence[Correction], visits: VisitColumns) -> Found:
    corrections = [correction for correction in corrections if correction.edit in ROLE_EDITS[role]]
    periods = [one for one in corrected_periods(found.periods, corrections) if not _is_leftover(one, visits)]
    return Found(periods, Finding.FOUND if periods else Finding.NONE if corrections else found.finding)


def _is_leftover(period: Period, visits: VisitColumns) -> bool:
    """Corrections have left of a found period only a past time without history, such as a deleted one."""
    from_ms, until_ms = bounds_ms(period)
    is_lived = ((visits.end_ms > from_ms) & (visits.start_ms < until_ms)).any()
    return not (period.corrected or period.until_ms is None or is_lived)


def _label_of(period: Period, grouping: Grouping) -> int | None:
    return grouping.nearest(to_xyz_m(period.lat_deg, period.lon_deg))


def _visits_to(periods: Sequence[Period], grouping: Grouping) -> NDArray[np.bool_]:
    """The visits to each period's place while the period lasted."""
    labels = grouping.labels
    there = np.zeros(len(labels), bool)
    for period in periods:
        if (label := _label_of(period, grouping)) is not None:
            from_ms, until_ms = bounds_ms(period)
            there |= (labels == label) & (grouping.columns.end_ms > from_ms) & (grouping.columns.start_ms < until_ms)
    return there


def _between_home_and_work(is_brief: NDArray, at_home: NDArray, at_work: NDArray) -> NDArray[np.bool_]:
    """Brief stops on the commute, such as a long red light. Day after day they would add up to a place."""
    longer = np.flatnonzero(~is_brief)
    following = np.searchsorted(longer, np.arange(len(is_brief)))
    home, work = np.pad(at_home[longer], 1), np.pad(at_work[longer], 1)
    return is_brief & (home[following] & work[following + 1] | work[following] & home[following + 1])


def _true_of_all(labels: NDArray, marks: NDArray) -> list[bool]:
    """For each label, whether all its visits are marked."""
    placed = labels != NO_CLUSTER
    return (np.bincount(labels[placed], ~marks[placed]) == 0).tolist()


class _Group(Struct, gc=False):
    label: int
    visits: tuple[int, ...]
    best: int  # The most accurate of them.
    centre: Position
    radius_m: float
    found_at: tuple[Position, ...]


def _groups(grouping: Grouping) -> Iterator[_Group]:
    """By neighbourhood, as the map answers fastest about positions near those that it was last asked about."""
    labels, accuracy_m = grouping.labels, grouping.columns.accuracy_m
    unplaced = np.count_nonzero(labels == NO_CLUSTER)
    by_time, by_accuracy = np.argsort(labels, kind="stable")[unplaced:], np.lexsort((accuracy_m, labels))[unplaced:]
    used, firsts, counts = np.unique(labels[by_time], return_index=True, return_counts=True)
    radii_m = np.clip(2 * accuracy_m[by_accuracy[firsts + counts // 2]], ROUNDS[0].radius_m, ROUNDS[-1].radius_m)
    rows, found_at = by_time.tolist(), _positions(grouping.found_m)
    merged = defaultdict(list)
    for label in grouping.merged_by_hand:
        merged[int(grouping.joined[label])].append(found_at[label])
    lats_deg, lons_deg = to_degrees(grouping.centres_m[used])
    order = np.lexsort((lons_deg, lats_deg // NEIGHBOURHOOD_DEG))
    columns = (one[order].tolist() for one in (lats_deg, lons_deg, used, firsts, counts, by_accuracy[firsts], radii_m))
    for lat_deg, lon_deg, label, first, count, best, radius_m in zip(*columns, strict=True):
        visits, centre = tuple(rows[first : first + count]), Position(lat_deg, lon_deg)
        yield _Group(label, visits, best, centre, radius_m, (found_at[label], *merged.get(label, ())))


def _positions(xyz_m: NDArray) -> list[Position]:
    return list(map(Position, *(degrees.tolist() for degrees in to_degrees(xyz_m))))


def _reported(group: _Group, role: Role, listed_name: str, visits: VisitColumns) -> Reported:
    """The address and the category are those given with the name, as files may have put a neighbour here too."""
    columns = (visits.reported_name, visits.reported_category, visits.reported_address)
    rows = [row for row in group.visits if visits.reported_name[row] or visits.reported_address[row]]
    name = _commonest(visits.reported_name[rows])
    told = Reported(*(_commonest(column[rows][visits.reported_name[rows] == name]) for column in columns))
    return told._replace(name=listed_name or ("" if role in ROLE_EDITS else name))


def _commonest(texts: NDArray[np.object_]) -> str:
    return next((text for text, _ in Counter(texts).most_common() if text), "")


def _lend_town_names(places: dict[int, Place], grouping: Grouping) -> None:
    """A town lends its name to a place that has nothing else to go by, unless several would then share it."""
    nameless = defaultdict(list)
    for label, place in places.items():
        if place.role == Role.PLAIN and not place.found_name and not place.on_map.near:
            nameless[place.town].append(label)
    for town, (label, *others) in nameless.items():
        if not others:
            places[label] = structs.replace(places[label], found_name=town, name=grouping.names.get(label, town))


def _place(group: _Group, role: Role, reported: Reported, on_map: PlaceName, grouping: Grouping) -> Place:
    visits = grouping.columns
    if role in ROLE_EDITS:
        name, category = reported.name, Category.NONE
    else:
        name, category = reported.name or on_map.text, on_map.category
    return Place(
        *group.centre,
        group.radius_m,
        group.visits,
        group.found_at,
        visits.town[group.best],
        visits.country[group.best],
        role,
        on_map=on_map,
        reported_address=reported.address,
        found_name=name,
        found_category=category,
        name=grouping.names.get(group.label, name),
        category=grouping.categories.get(group.label, category),
        hidden=group.label in grouping.hidden,
    )
