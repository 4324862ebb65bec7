import random
from dataclasses import replace
from itertools import pairwise

import pytest

from analysis.core.corrections import Correction, Edit
from analysis.core.dependence import is_repeat, rests_on, taken_along
from analysis.core.items import Position
from analysis.core.timeline.meant import SHIFT_MS
from analysis.core.timeline.visits import SLIVER_MS
from base.times import MINUTE_MS
from tests.analysis.core.grid import DRIVE, Track, at, grid, timeline_of

WORK, CAFE = grid(0), grid(900)
ADD = Correction(Edit.ADD_VISIT, at(120), at(150), CAFE)
SPLIT = Correction(Edit.SPLIT_VISIT, at(200))


def on(edit, start, end, **fields):
    return Correction(edit, at(start), at(end), **fields)


def retime(start, end, new_start, new_end, where=WORK):
    return on(Edit.RETIME_VISIT, start, end, at=where, new_start_ms=at(new_start), new_end_ms=at(new_end))


def note(start, end, text="Hello", **fields):
    return on(Edit.NOTE_VISIT, start, end, text=text, **fields)


@pytest.mark.parametrize(
    ("corrections", "expected"),
    [
        ([ADD, on(Edit.MOVE_VISIT, 120, 150, to=grid(2000)), note(120, 150)], [1, 2]),
        ([ADD, retime(120, 150, 125, 160, CAFE), note(125, 160)], [1, 2]),
        ([ADD, retime(120, 150, 300, 330, CAFE), note(300, 330)], [1, 2]),
        ([ADD, note(0, 120), on(Edit.DELETE_VISIT, 150, 500)], []),
        ([ADD, note(0, 500, seen=WORK)], []),
        ([ADD, replace(ADD, at=WORK), note(120, 150)], []),
        ([SPLIT, on(Edit.DELETE_VISIT, 200, 500), note(0, 200), note(600, 700)], [1, 2]),
        ([SPLIT, Correction(Edit.SPLIT_VISIT, at(300)), note(300, 500), note(200, 300)], [3]),
        ([on(Edit.MERGE_VISITS, 0, 500, at=WORK), retime(0, 500, 10, 490), SPLIT], [1, 2]),
        ([retime(0, 500, 10, 490), note(10, 490), SPLIT], []),
        ([retime(0, 100, 150, 490), note(150, 490), SPLIT], [1, 2]),
        ([note(0, 500), SPLIT, note(0, 200)], []),
    ],
)
def test_what_goes_with_the_first_correction(corrections, expected):
    assert taken_along(rests_on(corrections), 0) == expected


def test_a_correction_that_was_stored_twice_goes_as_one_with_all_that_rests_on_it():
    parents = rests_on([ADD, ADD, note(120, 150)])
    assert (taken_along(parents, 0), taken_along(parents, 1)) == ([1, 2], [0, 2])


REJECT = Correction(Edit.REJECT_POINT, at(5), at=WORK)
HIDE = Correction(Edit.HIDE_PLACE, at=CAFE)
NAME = Correction(Edit.RENAME_PLACE, at=CAFE, text="Blue Cup")
SET_WORK = Correction(Edit.SET_WORK, at=WORK)


@pytest.mark.parametrize(
    ("first", "unrelated", "overruling"),
    [
        (REJECT, replace(REJECT, start_ms=at(6)), replace(REJECT, edit=Edit.RESTORE_POINT)),
        (note(0, 500), note(600, 700, "Bye"), note(0, 500, "Bye")),
        (ADD, note(120, 150), on(Edit.DELETE_VISIT, 120, 150)),
        (SPLIT, replace(SPLIT, start_ms=at(300)), on(Edit.MERGE_VISITS, 0, 500, at=WORK)),
        (retime(0, 500, 10, 490), note(10, 490), retime(10, 490, 0, 500)),
        (on(Edit.SET_MODE, 0, 9, text="run"), note(9, 50), on(Edit.SET_MODE, 0, 9, text="walk")),
        (NAME, replace(NAME, at=WORK, text="Office"), replace(NAME, text="Red Cup")),
        (HIDE, NAME, Correction(Edit.MERGE_PLACES, at=CAFE, to=WORK)),
        (SET_WORK, Correction(Edit.SET_HOME, at=CAFE), Correction(Edit.NO_WORK)),
    ],
)
def test_the_same_again_is_a_repeat_unless_it_was_overruled(first, unrelated, overruling):
    assert is_repeat(first, first, [])
    assert is_repeat(first, first, [unrelated])
    assert not is_repeat(first, first, [unrelated, overruling])
    assert not is_repeat(first, unrelated, [])


def errands():
    track = Track(60).stay(120)
    for east_m, minutes in ((5400, 240), (9000, 12), (5400, 180), (0, 90)):
        track.go(east_m, 0, DRIVE).stay(minutes)
    return track.points()


def some_correction(chance, visits):
    """One that the Day page offers, and the time that it names."""
    visit, following = chance.choice(list(pairwise(visits)))
    here, there = Position(visit.lat_deg, visit.lon_deg), grid(chance.choice([0, 100, 5400, 7000]), 50)
    start_ms, end_ms = visit.start_ms, visit.end_ms
    new_start_ms = start_ms + chance.randint(-60, 60) * MINUTE_MS
    new_end_ms = new_start_ms + chance.randint(5, 200) * MINUTE_MS
    return chance.choice(
        [
            Correction(Edit.ADD_VISIT, new_start_ms, new_end_ms, there),
            Correction(Edit.DELETE_VISIT, start_ms, end_ms, seen=here),
            Correction(Edit.SPLIT_VISIT, (start_ms + end_ms) // 2, seen=here),
            Correction(Edit.MERGE_VISITS, start_ms, following.end_ms, here, seen=here),
            Correction(Edit.RETIME_VISIT, start_ms, end_ms, here, None, new_start_ms, new_end_ms, seen=here),
            Correction(Edit.MOVE_VISIT, start_ms, end_ms, to=there, seen=here),
            Correction(Edit.NOTE_VISIT, start_ms, end_ms, text=str(chance.random()), seen=here),
        ]
    )


def is_named(time_ms, corrections, margin_ms):
    spans = [(one.start_ms, one.end_ms or one.start_ms) for one in corrections]
    spans += [(one.new_start_ms, one.new_end_ms) for one in corrections if one.new_start_ms]
    return any(start_ms - margin_ms <= time_ms <= end_ms + margin_ms for start_ms, end_ms in spans)


def whereabouts(timeline, time_ms):
    return [(v.lat_deg, v.lon_deg, v.accuracy_m) for v in timeline.visits if v.start_ms <= time_ms < v.end_ms]


@pytest.mark.parametrize("seed", range(60))
def test_edits_and_undos_in_any_order_change_only_the_time_that_they_name(seed):
    chance, points = random.Random(seed), errands()
    corrections, measured = [], timeline_of(points)
    timeline, moments_ms = measured, [at(minute + 0.25) for minute in range(-60, 800, 2)]

    for _ in range(14):
        before = timeline
        if corrections and (chance.random() < 0.3 or len(before.visits) < 2):
            undone = chance.randrange(len(corrections))
            gone = {undone, *taken_along(rests_on(corrections), undone)}
            corrections = [one for index, one in enumerate(corrections) if index not in gone]
            timeline = timeline_of(points, corrections=corrections)
            # What is left may now find a visit whose ends lie elsewhere, as if points had shifted them.
            reference, named, margin_ms = measured, corrections, SHIFT_MS + SLIVER_MS
        else:
            corrections.append(some_correction(chance, before.visits))
            timeline = timeline_of(points, corrections=corrections)
            reference, named, margin_ms = before, corrections[-1:], SLIVER_MS
            assert timeline.visits != before.visits or corrections[-1].edit != Edit.NOTE_VISIT

        items = sorted([*timeline.visits, *timeline.trips], key=lambda item: item.start_ms)
        assert all(earlier.start_ms < earlier.end_ms <= later.start_ms for earlier, later in pairwise(items))
        for time_ms in moments_ms:
            if not is_named(time_ms, named, margin_ms):
                assert whereabouts(timeline, time_ms) == whereabouts(reference, time_ms), corrections


@pytest.mark.parametrize("seed", range(60))
def test_undoing_the_edits_that_others_rest_on_leaves_nothing_of_an_added_visit(seed):
    chance, points = random.Random(seed), errands()
    corrections = [Correction(Edit.ADD_VISIT, at(200), at(260), grid(5400, 100))]

    for _ in range(6):
        visits = timeline_of(points, corrections=corrections).visits
        added = [(visit, after) for visit, after in pairwise(visits) if visit.pinned]
        if added and (one := some_correction(chance, chance.choice(added))).edit != Edit.ADD_VISIT:
            corrections.append(one)

    assert taken_along(rests_on(corrections), 0) == list(range(1, len(corrections)))
