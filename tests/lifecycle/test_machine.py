"""Everything that a person can do to their history, in any order, with every promise checked after each step.

To add a feature, add a rule that acts through the API within `self.step(...)`, and tell `promises` what it changed.
A failure prints its steps as Python, which can be pasted into a test that takes the `server` fixture.
"""

import gzip
import os
import re
from contextlib import ExitStack, contextmanager, nullcontext
from datetime import UTC, date, datetime, timedelta
from itertools import pairwise, zip_longest
from math import inf
from random import Random
from types import SimpleNamespace
from unittest.mock import patch

import pytest
from django.db import connection
from django.utils import timezone
from hypothesis import HealthCheck, Phase, settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, initialize, invariant, rule, run_state_machine_as_test

from analysis.rebuild import rebuild
from roads.mercator import Tile
from roads.squares.grid import SQUARE_ZOOM, WORLD, as_downloaded
from simulation.planet import write_planet
from tests.analysis.stored import results
from tests.lifecycle import life, stored
from tests.lifecycle.account import Account, rolled_back, then_jobs
from tests.lifecycle.life import DAYS, FILES, HOME, HOUR, MINUTE, Point, Spot, at, iso
from tests.lifecycle.promises import ALWAYS, SHOWN_WITHIN_M, Erased, Named, Share, Supplies, outside
from tests.lifecycle.stored import GIVEN, seconds

LONG_EXAMPLES = int(os.environ.get("LIFECYCLE_EXAMPLES", 0))
FILE_DEVICES = {"early.csv": "Imported files", "late.csv": "Imported files", "google.json": "Google"}
REAL_NOW = timezone.now

flags = st.booleans()
picks = st.integers(0, 59)  # Which of the things on show, counted round and round.
# With None, she stays on the day that she has open, so that corrections pile up on one another.
days = st.sampled_from([None] * 8 + [-1, -1, -2, 0, 1, 2, 3, 4])


def pick_from(things, pick):
    return things[pick % len(things)] if things else None


def spot_of(thing):
    return Spot(thing["lat"], thing["lon"])


def span_of(thing):
    return seconds(thing["start"]), seconds(thing["end"])


def about(visit):
    """As the Day page names a visit."""
    return {"start": visit["start"], "end": visit["end"], "seen": spot_of(visit)._asdict()}


def times_of(correction):
    times = [seconds(correction[name]) for name in ("start", "end", "new_start", "new_end") if correction[name]]
    return list(zip(times[::2], times[1::2], strict=True)) if len(times) > 1 else [(time, time) for time in times]


def given_words(text):
    return set(re.findall(rf"{GIVEN}\d+", text))


class Lifecycle(RuleBasedStateMachine):
    """Ada does everything. Her twin does the same but corrects nothing, and Bo is the friend."""

    def __init__(self):
        super().__init__()
        self.now, self.open_day, self.made_up = life.FIRST_NOW, DAYS[2], 0
        self.cleanup = ExitStack()
        self.cleanup.enter_context(patch.object(timezone, "now", lambda: datetime.fromtimestamp(self.now, UTC)))
        self.cleanup.enter_context(rolled_back())
        self.ada, self.twin, self.bo = map(Account, ("ada", "twin", "bo"))
        self.both = self.ada, self.twin
        self.link = self.bo.call("post", "links/", {"token": self.ada.call("post", "link-invitations/")["token"]})["id"]
        self.supplies, self.erased, self.share, self.uploads = Supplies(), Erased(), None, []
        self.sent_until = dict.fromkeys(self.ada.phones, life.PHONE_BOUGHT)
        self.timeline, self.checked = [], None
        self.unfinished, self.was_behind, self.wants_maps = None, False, False

    def teardown(self):
        self.cleanup.close()

    @contextmanager
    def step(self, named, *, is_late=False):
        """Time outside what was named is unchanged. A late worker gets to this step's jobs only after the next."""
        self.was_behind = self.unfinished is not None
        named |= self.unfinished or Named()
        with nullcontext() if is_late else then_jobs():
            yield
        self.now += 1
        self.unfinished = named if is_late else None
        if not is_late:
            before, self.timeline = self.timeline, stored.timeline(self.ada.person)
            named.assert_rest_is_same(before, self.timeline)

    def new_word(self):
        self.made_up += 1
        return f"{GIVEN}{self.made_up:03}"

    def new_spot(self):
        """Where she has never been."""
        self.made_up += 1
        return HOME.moved(2000 + 1000 * (self.made_up % 3), 2000 + 1000 * (self.made_up // 3))

    def day(self, day, part=""):
        listed = [date.fromisoformat(text) for text in self.ada.get("days/")]
        if day is not None or self.open_day not in listed:
            self.open_day = pick_from(listed, day or 0) or self.open_day
        return self.ada.get(f"days/{self.open_day}/{part}")

    def showing(self, moment):
        return next((item for item in self.timeline if item.start <= moment < item.end), stored.Item(0, 0))

    # Points come and go.

    @initialize(files=st.sets(st.sampled_from(list(FILES))), has_tablet=flags, is_exact=flags, wants_maps=flags)
    def begin(self, files, has_tablet, is_exact, wants_maps):
        if wants_maps:
            self.answer_about_maps("yes", is_late=False)
        for name in sorted(files):
            self.import_file(name)
        self.start_sharing(is_exact, "week")
        self.phones_post(["Phone", "Tablet"] if has_tablet else ["Phone"], 20, twice=False, is_late=False)

    @rule(name=st.sampled_from(list(FILES)))
    def import_file(self, name):
        file = FILES[name]
        with self.step(Named.by_points([point.time for point in file.points], self.timeline)):
            self.uploads.append([account.upload(name, file.content) for account in self.both])
        self.supplied(self.supplies.add(file.points, FILE_DEVICES[name], self.uploads[-1][0]))
        self.erased.words -= set(re.findall(r"Errand\w", file.content.decode()))

    @rule(pick=picks, twice=flags)
    def undo_import(self, pick, twice):
        if ids := pick_from(self.uploads, pick):
            gone = self.supplies.remove(lambda point, device, upload: upload == ids[0])
            with self.step(Named.by_points([point.time for point in gone], self.timeline)):
                for account, pk in list(zip(self.both, ids, strict=True)) * (1 + twice):
                    account.undo_import(pk)
            self.uploads.remove(ids)

    @rule(minutes=st.sampled_from([5, 50, 400]))
    def time_passes(self, minutes):
        """The phones keep what they record meanwhile, and send it with their next post."""
        self.now = min(self.now + minutes * MINUTE, max(self.now, at(len(DAYS) - 1)))

    @rule(
        devices=st.sampled_from([["Phone"], ["Phone", "Tablet"], ["Tablet", "Phone"], ["Tablet"]]),
        minutes=st.sampled_from([20, 70, 300, 700]),
        twice=flags,
        is_late=flags,
    )
    def phones_post(self, devices, minutes, twice, is_late):
        self.time_passes(minutes)
        for device in devices:
            points = life.recorded(device, self.sent_until[device], self.now)
            self.sent_until[device] = self.now
            with self.step(Named.by_points([point.time for point in points], self.timeline), is_late=is_late):
                for account in self.both * (1 + twice):
                    account.post_points(device, points)
            self.supplied(admitted := self.supplies.add(points, device))
            if device == "Phone" and self.is_sharing and not is_late and self.share.is_due(admitted):
                assert self.bo.get("friends/")[0]["seen_at"], "The friend sees nothing."

    def supplied(self, points):
        if points:  # A visit is taken to last for some hours beyond its points.
            self.erased.supply((points[0].time - 6 * HOUR, points[-1].time + 6 * HOUR), [spot for _, spot in points])

    @rule(is_paused=flags)
    def pause_recording(self, is_paused):
        self.supplies.set_paused(is_paused, self.now)
        with self.step(Named()):
            for account in self.both:
                account.call("put", "recording/", {"paused": is_paused})

    @rule(is_late=flags)
    def rebuild(self, is_late):
        with self.step(Named(), is_late=is_late):
            rebuild(self.ada.person.pk)

    # Corrections, each of something that the API shows.

    def correct(self, named, twice, edit, **fields):
        body = {"edit": edit} | {
            name: value._asdict() if isinstance(value, Spot) else value for name, value in fields.items()
        }
        with self.step(named):
            made = self.ada.call("post", "corrections/", body, may_be=[400] if self.unfinished else [])
        was_behind = self.was_behind
        if twice and made:
            with self.step(Named()):
                assert self.ada.call("post", "corrections/", body)["id"] == made["id"]
        self.was_behind = was_behind

    def correct_visit(self, spans, twice, edit, **fields):
        self.correct(Named.by_edits(spans, self.timeline), twice, edit, **fields)

    def pin(self, pick, is_new):
        known = pick_from([item.spot for item in self.timeline if item.spot], pick)
        return self.new_spot() if is_new or not known else known

    def expect(self, has_effect):
        """While the worker was behind, what she saw may since have grown or gone."""
        assert has_effect or self.was_behind, self.timeline

    def assert_visit(self, start, end, spot, *made_of):
        visit = self.showing((start + end) / 2)
        self.expect(visit.spot and visit.is_like(visit._replace(start=start, end=end, spot=spot)))
        self.expect(given_words(visit.note) >= given_words(str([one["note"] for one in made_of])))

    @rule(day=days, hour=st.integers(0, 23), hours=st.sampled_from([0.5, 3, 30]), pick=picks, is_new=flags, twice=flags)
    def add_visit(self, day, hour, hours, pick, is_new, twice):
        self.day(day)
        start, spot = at((self.open_day - DAYS[0]).days, hour), self.pin(pick, is_new)
        if (end := start + hours * HOUR) < self.now:
            self.correct_visit([(start, end)], twice, "add_visit", start=iso(start), end=iso(end), at=spot)
            self.erased.supply((start, end))
            self.assert_visit(start, end, spot)

    @rule(day=days, pick=picks, twice=flags)
    def delete_visit(self, day, pick, twice):
        if visit := pick_from(self.day(day)["visits"], pick):
            self.correct_visit([span_of(visit)], twice, "delete_visit", **about(visit))
            self.expect(not self.showing(sum(span_of(visit)) / 2).spot)

    @rule(day=days, pick=picks, share=st.sampled_from([0.2, 0.5, 0.9]), twice=flags)
    def split_visit(self, day, pick, share, twice):
        if visit := pick_from(self.day(day)["visits"], pick):
            start, end = span_of(visit)
            if start < (cut := round(start + share * (end - start))) < end:
                self.correct_visit([(start, end)], twice, "split_visit", start=iso(cut), seen=spot_of(visit))
                self.assert_visit(start, cut, spot_of(visit), visit)
                self.assert_visit(cut, end, spot_of(visit), visit)

    @rule(day=days, pick=picks, keeps_first=flags, twice=flags)
    def merge_visits(self, day, pick, keeps_first, twice):
        if pair := pick_from(list(pairwise(self.day(day)["visits"])), pick):
            span, spot = {"start": pair[0]["start"], "end": pair[1]["end"]}, spot_of(pair[not keeps_first])
            self.correct_visit([span_of(span)], twice, "merge_visits", **span, at=spot, seen=spot)
            self.erased.supply(span_of(span))
            self.assert_visit(*span_of(span), spot, *pair)

    @rule(
        day=days,
        pick=picks,
        minutes=st.sampled_from([(0, 10), (-10, 0), (25, -25), (0, -40), (-120, 120), (180, 180), (-2900, -2900)]),
        twice=flags,
    )
    def retime_visit(self, day, pick, minutes, twice):
        if visit := pick_from(self.day(day)["visits"], pick):
            start, end = (edge + shift * MINUTE for edge, shift in zip(span_of(visit), minutes, strict=True))
            if start < end <= self.now:
                new = {"new_start": iso(start), "new_end": iso(end), "at": spot_of(visit)}
                self.correct_visit([span_of(visit), (start, end)], twice, "retime_visit", **about(visit), **new)
                self.erased.supply((start, end))
                self.assert_visit(start, end, spot_of(visit), visit)
                self.expect(given_words(visit["name"]) <= set(self.showing((start + end) / 2).labels))

    @rule(day=days, pick=picks, other=picks, is_new=flags, twice=flags)
    def move_visit(self, day, pick, other, is_new, twice):
        if visit := pick_from(self.day(day)["visits"], pick):
            spot = self.pin(other, is_new)
            self.correct_visit([span_of(visit)], twice, "move_visit", **about(visit), to=spot)
            self.assert_visit(*span_of(visit), spot, visit)

    @rule(day=days, pick=picks, twice=flags)
    def note_visit(self, day, pick, twice):
        if visit := pick_from(self.day(day)["visits"], pick):
            self.correct(Named([span_of(visit)]), twice, "note_visit", **about(visit), text=(note := self.new_word()))
            self.expect(self.showing(sum(span_of(visit)) / 2).note == note)

    @rule(day=days, pick=picks, mode=st.sampled_from(["walk", "cycle", "rail"]), twice=flags)
    def set_mode(self, day, pick, mode, twice):
        if trip := pick_from(self.day(day)["trips"], pick):
            self.correct(Named([span_of(trip)]), twice, "set_mode", start=trip["start"], end=trip["end"], text=mode)
            self.expect(self.showing(sum(span_of(trip)) / 2).mode == mode)

    @rule(pick=picks, twice=flags)
    def set_mode_of_way(self, pick, twice):
        made = pick_from([one for one in self.ada.get("corrections/") if one["edit"] == "set_mode"], pick)
        if offer := made and self.ada.call("get", f"corrections/{made['id']}/way/", may_be=[404]):
            self.correct(Named(trips_in=[ALWAYS]), twice, **offer["correction"])

    @rule(day=days, pick=st.integers(0, 200), restores=flags, twice=flags)
    def reject_or_restore_point(self, day, pick, restores, twice):
        points = [point for point in self.day(day, "points/")["points"] if bool(point["reason"]) == restores]
        if point := pick_from(points, -1 - pick):
            named, edit = Named.by_points([seconds(point["time"])], self.timeline), "restore" if restores else "reject"
            self.correct(named, twice, f"{edit}_point", start=point["time"], at=spot_of(point))

    @rule(
        edit=st.sampled_from(["rename", "rename", "categorise", "hide", "move", "merge"]),
        day=days,
        pick=picks,
        other=picks,
        twice=flags,
    )
    def correct_place(self, edit, day, pick, other, twice):
        if not (visit := pick_from([visit for visit in self.day(day)["visits"] if visit["place"]], pick)):
            return
        middle, spot = sum(span_of(visit)) / 2, spot_of(visit["place_at"])
        named = Named(places={self.showing(middle).place})
        if edit == "merge":
            if target := pick_from(
                [one for one in self.ada.get("place-choices/") if one["key"] != visit["place"]], other
            ):
                named.places.add(self.ada.person.place_set.get(key=target["key"]).pk)
                self.correct(named, twice, "merge_places", at=spot, to=spot_of(target))
                self.expect(self.showing(middle).place in named.places)
        elif edit == "move":
            self.correct(Named(), twice, "move_place", at=spot, to=spot.moved(40, 0) if other % 2 else self.new_spot())
        else:
            label = {"rename": self.new_word(), "categorise": "food", "hide": "hidden"}[edit]
            self.correct(named, twice, f"{edit}_place", at=spot, text=label)
            self.expect(label in self.showing(middle).labels)

    @rule(edit=st.sampled_from(["set_home", "set_work", "no_work"]), day=days, pick=picks, is_dated=flags, twice=flags)
    def correct_home_or_work(self, edit, day, pick, is_dated, twice):
        if visit := pick_from(self.day(day)["visits"], pick):
            spot = spot_of(visit["place_at"] or visit)
            self.correct(Named(), twice, edit, at=spot, start=visit["start"] if is_dated else None)

    @rule(pick=picks, twice=flags, is_late=flags)
    def undo_correction(self, pick, twice, is_late):
        listed = self.ada.get("corrections/")
        if not (chosen := pick_from(listed, pick)):
            return
        path = f"corrections/{chosen['id']}/"
        gone = [chosen, *self.ada.get(path)["takes_along"]]
        with self.step(self.named_by_undoing(gone), is_late=is_late):
            for _ in range(1 + twice):
                self.ada.call("delete", path)
        left = {one["id"] for one in listed} - {one["id"] for one in gone}
        assert {one["id"] for one in self.ada.get("corrections/")} == left

    def named_by_undoing(self, corrections):
        spans, places = [], set()
        for correction in corrections:
            if "point" in correction["edit"]:
                spans += Named.by_points([seconds(correction["start"])], self.timeline).spans
            elif "place" in correction["edit"]:
                spots = [spot_of(correction[end]) for end in ("at", "to") if correction[end]]
                for place in self.ada.person.place_set.values("pk", "lat", "lon", "place_keys__lat", "place_keys__lon"):
                    own = spot_of(place), Spot(place["place_keys__lat"], place["place_keys__lon"])
                    places |= {place["pk"] for spot in spots for one in own if spot.away_m(one) < 60}
            elif correction["edit"] not in ("set_home", "set_work", "no_work"):
                for start, end in times_of(correction):  # What the person sees there now may have grown since.
                    touched = [item for item in self.timeline if item.start <= end and start <= item.end]
                    is_split = start == end
                    spans += [
                        (start, end),
                        *(one[:2] for one in touched if is_split or (one.start < end and start < one.end)),
                    ]
        named = Named.by_edits(spans, self.timeline)
        named.places = places
        named.trips_in += [ALWAYS for correction in corrections if correction["edit"] == "set_way_mode"]
        return named

    # Deletion.

    @rule(day=days, more_days=st.sampled_from([0, 0, 1]), twice=flags)
    def delete_days(self, day, more_days, twice):
        self.day(day)
        first, last = self.open_day, self.open_day + timedelta(more_days)
        span = at((first - DAYS[0]).days), at((last - DAYS[0]).days + 1)
        self.supplies.remove(lambda point, *_: span[0] <= point.time < span[1])
        parted = self.erase(span, [item for item in self.timeline if not outside(item[:2], [span])])
        edits = [times for one in self.ada.get("corrections/") if "visit" in one["edit"] for times in times_of(one)]
        # A visit that is cut loses points, so its centre shifts, and the trip to its door follows.
        edits += [item[:2] for item in self.timeline if item.spot and outside(item[:2], [span])]
        cut = Named.by_edits([times for times in edits if outside(times, [span]) != [times]], self.timeline)
        with self.step(Named([span, *self.supplies.tablet_alone_after(span[1])], cut.trips_in) | parted):
            for account in self.both * (1 + twice):
                account.delete(what="range", **{"from": first, "to": last})

    @rule(name=st.sampled_from(["Phone", "Tablet", *sorted(set(FILE_DEVICES.values()))]))
    def delete_device(self, name):
        if self.ada.device_id(name):
            gone = self.supplies.remove(lambda point, device, upload: device == name)
            spots = {spot for _, spot in gone}
            seen = [item for item in self.timeline if item.spot and any(item.spot.away_m(spot) < 50 for spot in spots)]
            parted = self.erase(None, seen)
            with self.step(Named.by_points([point.time for point in gone], self.timeline) | parted):
                for account in self.both:
                    account.delete(what="device", device=account.device_id(name))

    def erase(self, span, items):
        """Note what must leave no trace when these items go: all that nothing else shows."""
        kept = [item for item in self.timeline if item not in items]
        remaining = {point.spot for point in self.supplies.points} | {item.spot for item in kept if item.spot}
        at_midnight = {edge for trip in kept if trip.mode for edge in trip[:2]} & set(span or ())
        remaining |= {item.spot for item in items if item.spot and at_midnight & set(item[:2])}  # A kept trip's end.
        of_other_times = [  # These stay, though a later correction may hide them.
            one
            for one in self.ada.get("corrections/")
            if "visit" in one["edit"] and (span is None or any(outside(times, [span]) for times in times_of(one)))
        ]
        remaining |= {spot_of(one[end]) for one in of_other_times for end in ("at", "to") if one[end]}
        self.erased.add_spots({item.spot for item in items if item.spot}, remaining)
        lost = [item for item in items if item.spot in self.erased.spots]
        written = str([*lost, *(item.note for item in items if span)])
        self.erased.words |= given_words(written) - given_words(f"{kept} {of_other_times}")
        for spot, name in life.NAMES.items():
            self.erased.words |= {name for item in lost if item.spot.away_m(spot) < SHOWN_WITHIN_M}
        self.erased.spans += [span] if span else []
        # A merge holds the position of each part. So it goes with either, and a name stays with the part that got it.
        return Named(places={item.place for item in lost})

    @rule(name=st.sampled_from(list(FILES)))
    def delete_everything_and_import(self, name):
        self.supplies.remove(lambda *_: True)
        spots = {item.spot for item in self.timeline if item.spot}
        self.erased = Erased(
            [(at(-30), at(30))], spots, {*life.NAMES.values(), *(f"{GIVEN}{n:03}" for n in range(self.made_up + 1))}
        )
        with self.step(Named([ALWAYS])):
            for account in self.both:
                account.delete(what="history")
        self.nothing_deleted_is_in_any_table()
        self.the_friend_sees_only_what_was_allowed()
        self.import_file(name)

    @rule()
    def move_to_another_server(self):
        """The archive brings everything back, and undoing that takes it all away again. The run is left as it was."""
        with self.step(Named()):
            archive = self.ada.archive()
        with (
            rolled_back(),
            patch.object(timezone, "now", REAL_NOW),
        ):  # The database dates corrections by the real clock.
            newcomer = Account("newcomer")
            with then_jobs():
                pk = newcomer.upload("archive.zip", archive)
            assert stored.points(newcomer.person) == self.supplies.points
            Named().assert_rest_is_same(self.timeline, stored.timeline(newcomer.person))
            with then_jobs():
                newcomer.undo_import(pk)
            assert not any([*results(newcomer.person).values(), newcomer.get("corrections/")])

    # Maps. The archive is all sea, so the squares change no result.

    @rule(answer=st.sampled_from(["yes", "yes", "no", "remove"]), is_late=flags)
    def answer_about_maps(self, answer, is_late):
        self.wants_maps = answer == "yes"
        with self.step(Named(), is_late=is_late):
            self.ada.call("delete" if answer == "remove" else "put", "map-areas/", {"download": self.wants_maps})
        assert answer != "remove" or not stored.squares(self.ada.person)

    # Sharing.

    def change_share(self, method, body=None):
        with self.step(Named()):
            self.ada.call(method, f"links/{self.link}/share/", body)

    @property
    def is_sharing(self):
        return self.share is not None and self.now < self.share.until

    @rule(is_exact=flags, duration=st.sampled_from(["hour", "week"]))
    def start_sharing(self, is_exact, duration):
        if not self.is_sharing or self.share.is_exact != is_exact:
            self.share = Share(is_exact, inf)
        self.share.until = self.now + {"hour": HOUR, "week": 168 * HOUR}[duration]
        self.share.set_paused(False, self.now)
        self.change_share("put", {"is_exact": is_exact, "duration": duration})

    @rule(is_paused=flags)
    def pause_sharing(self, is_paused):
        if self.is_sharing:
            self.share.set_paused(is_paused, self.now)
            self.change_share("patch", {"is_paused": is_paused})

    @rule()
    def stop_sharing(self):
        self.share = None
        self.change_share("delete")

    # The promises that hold after every step.

    @invariant()
    def exactly_the_supplied_points_are_held(self):
        connection.check_constraints()  # As a commit would.
        assert stored.points(self.ada.person) == self.supplies.points

    @invariant()
    def nothing_deleted_is_in_any_table(self):
        self.erased.assert_no_trace(but_for=self.twin.person)

    @invariant()
    def no_square_is_held_that_the_history_does_not_need(self):
        if not self.unfinished:
            held, needed = stored.squares(self.ada.person), stored.squares_under_timeline(self.ada.person)
            assert held == needed if self.wants_maps else held <= needed
            assert self.ada.get("map-areas/")["state"] != "running"

    @invariant()
    def the_friend_sees_only_what_was_allowed(self):
        listed = [friend for friend in self.bo.get("friends/") if friend["seen_at"]]
        seen = [(Point(seconds(one["seen_at"]), spot_of(one)), one["accuracy_m"]) for one in listed]
        seen += [
            (Point(one["tst"], spot_of(one)), one["acc"]) for one in self.bo.post_points("Phone", []) if "tst" in one
        ]
        assert self.is_sharing or not seen
        times = {time.timestamp() for time in self.ada.person.rejection_set.values_list("time", flat=True)}
        rejected = {point for point in self.supplies.points if point.time in times}
        for point, accuracy_m in seen:
            self.share.assert_allows(point, accuracy_m, self.supplies, rejected)

    @invariant()
    def a_rebuild_gives_the_same_and_undoing_everything_gives_the_uncorrected(self):
        person = self.ada.person
        shown, corrections = results(person), self.ada.get("corrections/")
        state = shown, corrections, frozenset(self.supplies.copies)
        if self.unfinished or state == self.checked:
            return
        self.checked = state
        with rolled_back():
            with then_jobs():
                rebuild(person.pk)
            assert_same_results(shown, results(person))
        with rolled_back():
            with then_jobs():
                for correction in Random(self.now).sample(corrections, len(corrections)):
                    self.ada.call("delete", f"corrections/{correction['id']}/")
            assert_same_results(results(self.twin.person), results(person) if corrections else shown)


def assert_same_results(expected, actual):
    for table, rows in expected.items():
        differing = [pair for pair in zip_longest(rows, actual[table]) if pair[0] != pair[1]]
        assert not differing, (table, differing[0])


@pytest.fixture
def server(transactional_db, settings, tmp_path, monkeypatch):
    monkeypatch.setattr("analysis.map_areas.downloading.CATCHING_UP_S", 0)
    settings.MAP_SOURCE = str(tmp_path / "planet.pmtiles")
    squares = {WORLD, *as_downloaded(Tile.at(*spot, SQUARE_ZOOM) for *_, spot in life.VISITS)}
    write_planet(tmp_path / "planet.pmtiles", squares, lambda tile: None, sea=gzip.compress(b""), leaf_zooms=5)
    settings.API_CALLS_PER_MINUTE = 0
    with patch("jobs.worker.timezone", SimpleNamespace(now=REAL_NOW)):  # The database dates jobs by the real clock.
        yield


def test_every_promise_holds_whatever_is_done_in_whatever_order(server):
    chosen = settings(
        max_examples=LONG_EXAMPLES or 6,
        stateful_step_count=25,
        derandomize=not LONG_EXAMPLES,
        phases=[Phase.generate],  # Shrinking would take hours.
        suppress_health_check=list(HealthCheck),
    )
    # Hypothesis also draws numbers that it finds in any loaded module, so unrelated code would change the sequences.
    with patch("hypothesis.internal.conjecture.providers.HypothesisProvider._maybe_draw_constant", return_value=None):
        run_state_machine_as_test(Lifecycle, settings=chosen)


def test_a_split_far_from_any_point_goes_with_the_only_device_that_saw_the_visit(server):
    ada = Account("ada")
    with then_jobs():
        ada.upload("google.json", FILES["google.json"].content)
    with then_jobs():
        ada.call("post", "corrections/", {"edit": "split_visit", "start": iso(at(0, 13)), "seen": life.WORK._asdict()})

    ada.delete(what="device", device=ada.device_id("Google"))

    assert ada.get("corrections/") == []
