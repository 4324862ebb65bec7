"""What the person may expect, worked out from what they did. Each tolerance gives its reason."""

from dataclasses import dataclass, field
from itertools import zip_longest
from math import inf

from tests.lifecycle import stored
from tests.lifecycle.life import HOME, HOUR, MINUTE, NEXT_DOOR, Point, Spot, iso, spot_at
from tests.lifecycle.stored import SAME_SPOT_M, Item

ALWAYS = (-inf, inf)
TRACE_WITHIN_M = 100
SHOWN_WITHIN_M = 400  # What remains this near a deleted spot tells of it anyway.
TOWN_TICK = 15 * MINUTE


def outside(span, others):
    """The parts of a span that none of the others covers."""
    parts = [span]
    for first, last in others:
        parts = [part for start, end in parts for part in ((start, min(end, first)), (max(start, last), end))]
        parts = [(start, end) for start, end in parts if start < end]
    return parts


def to_next_visits(span, timeline, *, with_them=False):
    """A span, widened by the travel on either side, and perhaps by the visits that this leads to."""
    visits = [item for item in timeline if item.spot]
    if with_them:
        earlier = [visit.start for visit in visits if visit.end <= span[0]]
        later = [visit.end for visit in visits if visit.start >= span[1]]
    else:
        earlier = [min(visit.end, span[0]) for visit in visits if visit.start < span[0]]
        later = [max(visit.start, span[1]) for visit in visits if visit.end > span[1]]
    return max(earlier, default=-inf), min(later, default=inf)


@dataclass
class Named:
    """What a step may change."""

    spans: list = field(default_factory=list)
    trips_in: list = field(default_factory=list)  # Here trips may change, but no visit.
    places: set = field(default_factory=set)  # Whose labels may change.

    @classmethod
    def by_edits(cls, spans, timeline):
        """Trips run from door to door, so those that adjoin an edited visit follow it."""
        cut = [item[:2] for item in timeline if item.spot and any(item.overlaps(Item(*span)) for span in spans)]
        return cls(spans, [to_next_visits(span, timeline) for span in spans + cut])

    @classmethod
    def by_points(cls, times, timeline):
        """Points are evidence of when the visit before them ended, and of when the next began."""
        spans = [to_next_visits((min(times), max(times)), timeline, with_them=True)] if times else []
        return cls.by_edits(spans, timeline)

    def __or__(self, other):
        return Named(self.spans + other.spans, self.trips_in + other.trips_in, self.places | other.places)

    def assert_rest_is_same(self, before, after):
        relabelled = [item for item in before if item.place in self.places]
        for timeline in (before, after):  # Next door may be too vaguely known to be told from whatever is home.
            homes = {item.place for item in timeline if item.spot and item.spot.away_m(HOME) < SAME_SPOT_M}
            next_door = [item for item in timeline if item.spot and item.spot.away_m(NEXT_DOOR) < SAME_SPOT_M]
            relabelled += [item for item in next_door if item.place in homes]

        def rest(timeline):
            return [
                item._replace(start=start, end=end, labels=() if any(map(item.overlaps, relabelled)) else item.labels)
                for item in timeline
                for start, end in outside((item.start, item.end), self.spans + ([] if item.spot else self.trips_in))
                if not item.spot or end - start >= MINUTE  # An edit takes along less than this of the next visit.
            ]

        for was, now in zip_longest(rest(before), rest(after)):
            is_same = was and now and was.is_like(now)
            assert is_same, f"{was} became {now}, outside {self}"

    def __repr__(self):
        return str([[iso(edge) if abs(edge) < inf else edge for edge in span] for span in self.spans])


class Supplies:
    """Which points are held, and who supplied each: a device, and the import if there was one."""

    def __init__(self):
        self.copies, self.pauses = set(), []

    @property
    def points(self):
        return {point for point, _, _ in self.copies}

    def of(self, *devices):
        return {point for point, device, _ in self.copies if device in devices}

    def tablet_alone_after(self, moment):
        """Where only the tablet reports, it is believed or not by where the phone was last seen before."""
        until = min(
            (point.time for point, device, _ in self.copies if device != "Tablet" and point.time >= moment), default=inf
        )
        is_alone = until - moment > HOUR and any(moment <= point.time < until for point in self.of("Tablet"))
        return [(moment, until)] if is_alone else []

    def add(self, points, device, upload=None):
        admitted = [point for point in points if not any(start <= point.time < end for start, end in self.pauses)]
        self.copies |= {(point, device, upload) for point in admitted}
        return admitted

    def remove(self, goes):
        gone = {copy for copy in self.copies if goes(*copy)}
        self.copies -= gone
        return [point for point, _, _ in gone]

    def set_paused(self, is_paused, now):
        is_open = self.pauses and self.pauses[-1][1] == inf
        if is_paused and not is_open:
            self.pauses.append((now, inf))
        elif is_open and not is_paused:
            self.pauses[-1] = (self.pauses[-1][0], now)


@dataclass
class Erased:
    """The times, spots and words that were deleted, and that the person has not supplied again."""

    spans: list = field(default_factory=list)
    spots: set = field(default_factory=set)
    words: set = field(default_factory=set)

    def add_spots(self, spots, remaining):
        self.spots |= {spot for spot in spots if all(spot.away_m(other) > SHOWN_WITHIN_M for other in remaining)}

    def supply(self, span, spots=(), words=()):
        self.spans = [part for erased in self.spans for part in outside(erased, [span])]
        self.spots = {spot for spot in self.spots if all(spot.away_m(other) > SHOWN_WITHIN_M for other in spots)}
        self.words -= set(words)

    def assert_no_trace(self, but_for):
        traces = stored.traces(self.spans, self.spots, self.words, within_m=TRACE_WITHIN_M, but_for=but_for)
        assert not traces, traces


@dataclass
class Share:
    is_exact: bool
    until: float
    running: list = field(default_factory=list)  # The spans in which it was not paused.

    @property
    def is_paused(self):
        return not self.running or self.running[-1][1] < inf

    def set_paused(self, is_paused, now):
        if is_paused and not self.is_paused:
            self.running[-1] = (self.running[-1][0], now)
        elif self.is_paused and not is_paused:
            self.running.append((now, inf))

    def is_due(self, points):
        """Any one point may be rejected, so it takes two."""
        return not self.is_paused and sum(point.time > self.running[-1][0] for point in points) >= 2

    def assert_allows(self, seen, accuracy_m, supplies, rejected):
        allowed = {
            point
            for point in supplies.of("Phone", "Tablet") - rejected
            if any(start <= point.time <= end for start, end in self.running)
        }
        if self.is_exact:
            assert Point(seen.time, Spot(*(round(degrees, 6) for degrees in seen.spot))) in allowed
            is_phone_reporting = any(
                0 <= seen.time - point.time < TOWN_TICK for point in supplies.of("Phone") - rejected
            )
            if is_phone_reporting and spot_at(seen.time - TOWN_TICK).away_m(HOME) > SHOWN_WITHIN_M:
                assert seen.spot.away_m(spot_at(seen.time)) < SHOWN_WITHIN_M, "The tablet at home is shown."
        else:
            behind = [point for point in allowed if 0 <= point.time - seen.time < TOWN_TICK]
            assert behind
            assert seen.time % TOWN_TICK == 0
            assert accuracy_m is None or accuracy_m >= 1000
            assert all(seen.spot.away_m(point.spot) > 1 for point in behind)
