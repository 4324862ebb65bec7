"""Have a release write a data folder, a backup and an account archive, and note what it showed of them.

    git worktree add /tmp/release 4107dd3
    ./run tool python tests/releases/write.py /tmp/release/run tests/releases/0.1.0.tar.xz

Everything in them is simulated. Once written, a release's file is never written again.
"""

import json
import shutil
import subprocess
import sys
import tarfile
import tempfile
import time
from contextlib import contextmanager
from datetime import UTC, datetime, timedelta
from pathlib import Path

from base.times import DAY_MS, HOUR_MS, from_ms
from simulation import MIXED, THRIFTY, Appointment, Person, Town, live, record, write_csv
from simulation.herd import herd_csv
from tests.launcher.conftest import Install
from tests.releases.program import DAYS, FIRST_DAY, Program, item_at, middle_of, moment

# Run while no worker is up, so that the import stays queued and the points' span stays unread.
LEAVE_WORK_PENDING = """
from django.core.files import File
from django.test import Client
from ingest.imports.actions import submit
submit(Person.objects.get(username="ada").pk, File(open("last days.csv", "rb")), "last days.csv")
body, headers = open("late.json").read(), {{"Authorization": "Bearer {token}", "Host": "127.0.0.1"}}
assert Client().post("/ingest/batch", body, "application/json", headers=headers).json()["added"]
"""
MINUTE = timedelta(minutes=1)


@contextmanager
def serving(install):
    with subprocess.Popen(install.program, env=install.env, cwd=install.folder, stdout=subprocess.PIPE) as server:
        try:
            assert server.stdout.readline()
            yield
        finally:
            server.terminate()


def batch_of(points):
    columns = (points.time_ms, points.lat_deg.round(7), points.lon_deg.round(7), points.accuracy_m)
    rows = zip(*(column.tolist() for column in columns), strict=True)
    return [dict(zip(("time", "lat", "lon", "accuracy_m"), row, strict=True)) for row in rows]


def sign_up(install, *arguments):
    program = Program(install.port, json.loads(install.run("adduser", *arguments, "--json"))["api_token"])
    program.put("consent/", history=True)
    return program


def add_phone(owner, name, points):
    phone = Program(owner.port, owner.post("devices/", name=name)["token"])
    for start in range(0, len(points), 1000):
        phone.post("/ingest/batch", points=batch_of(points[start : start + 1000]))
    return phone


def reported_visit(place, start_ms):
    """A Google file's visit, from before any point."""
    where = {"latitudeE7": round(place.lat_deg * 1e7), "longitudeE7": round(place.lon_deg * 1e7), "name": "Chez Léa"}
    ends = {"startTimestamp": from_ms(start_ms).isoformat(), "endTimestamp": from_ms(start_ms + HOUR_MS).isoformat()}
    return json.dumps({"timelineObjects": [{"placeVisit": {"location": where, "duration": ends}}]}).encode()


def position(item, north_deg=0.0):
    return {"lat": item["lat"] + north_deg, "lon": item["lon"]}


def span(item):
    return {"start": item["start"], "end": item["end"]}


def correct(ada, town, errands):
    """One of each kind, each on a day or a place of its own. Returns a moment at which each shows."""
    visits, trips = ada.timeline()
    works = [visit for visit in visits if visit["role"] == "work"]
    days = list({visit["start"][:10]: visit for visit in works if duration(visit) > 300 * MINUTE}.values())
    home = next(visit for visit in visits if visit["role"] == "home")
    named, sorted_, moved, joining, joined, hidden, deleted = (item_at(visits, when) for when in errands)
    elsewhere = [{"lat": place.lat_deg, "lon": place.lon_deg} for place in (town.home(91), town.home(92))]
    noon = middle_of(days[0]).replace(microsecond=0)
    lunch = {"start": noon.isoformat(), "end": (noon + 40 * MINUTE).isoformat()}
    evening = visits[visits.index(days[2]) + 1]
    later = {"new_start": (moment(days[3]["start"]) + 45 * MINUTE).isoformat(), "new_end": days[3]["end"]}
    drive = next(trip for trip in trips if trip["start"] >= days[6]["end"] and trip["mode"] == "drive")
    points = [point for day in (7, 8, 9, 10) for point in ada.get(f"days/{days[day]['start'][:10]}/points/")["points"]]
    good = next(point for point in points if not point["reason"])
    bad = next(point for point in points if point["reason"] == "jitter")
    last_weekend = datetime.combine(FIRST_DAY + timedelta(DAYS - 2), datetime.min.time(), UTC)
    made = [
        (lunch, "add_visit", lunch | {"at": elsewhere[0]}),
        (deleted, "delete_visit", span(deleted)),
        (days[1], "split_visit", {"start": middle_of(days[1]).replace(microsecond=0).isoformat()}),
        (days[2], "merge_visits", {"start": days[2]["start"], "end": evening["end"], "at": position(days[2])}),
        (days[3], "retime_visit", span(days[3]) | later | {"at": position(days[3])}),
        (days[4], "move_visit", span(days[4]) | {"to": elsewhere[1]}),
        (days[5], "note_visit", span(days[5]) | {"text": "Cake for Zoë <b>& co</b>"}),
        (drive, "set_mode", span(drive) | {"text": "rail"}),
        (None, "reject_point", {"start": good["time"], "at": position(good)}),
        (None, "restore_point", {"start": bad["time"], "at": position(bad)}),
        (named, "rename_place", {"at": named["place_at"], "text": "Dr Müller’s clinic"}),
        (sorted_, "categorise_place", {"at": sorted_["place_at"], "text": "lodging"}),
        (moved, "move_place", {"at": moved["place_at"], "to": position(moved["place_at"], 0.0004)}),
        (joining, "merge_places", {"at": joining["place_at"], "to": joined["place_at"]}),
        (hidden, "hide_place", {"at": hidden["place_at"]}),
        (None, "set_home", {"at": position(home["place_at"], 0.0002)}),
        (None, "set_work", {"at": position(works[0]["place_at"], 0.0002)}),
        (None, "no_work", {"start": last_weekend.isoformat()}),
    ]  # fmt: skip
    for _, edit, fields in made:
        ada.post("corrections/", edit=edit, **fields)
    return {edit: middle_of(item).isoformat() for item, edit, _ in made if item}


def duration(item):
    return moment(item["end"]) - moment(item["start"])


def befriend(ada, bo):
    link = bo.post("links/", token=ada.post("link-invitations/")["token"])["id"]
    for person in (ada, bo):
        person.send("PATCH", f"links/{link}/", json={"i_allow_comparisons": True})
    days = {"first_day": str(FIRST_DAY), "last_day": str(FIRST_DAY + timedelta(30))}
    path = f"comparisons/{ada.post('comparisons/', link=link, within_m=250, **days)['id']}/"
    bo.post(f"{path}approval/")
    assert ada.ended(path)["state"] == "done"
    for person in (ada, bo):
        person.put(f"{path}agreement/", receipt=person.get(f"{path}preview/")["receipt"])
    bo.put(f"links/{link}/share/", is_exact=True, duration="lasting")
    ada.put(f"links/{link}/share/", is_exact=False, duration="lasting")
    ada.send("PATCH", f"links/{link}/share/", json={"is_paused": True})


def live_in(install):
    """Returns what the test needs to know that the API does not tell."""
    town, folder = Town(1), install.folder
    venues = town.venues_of("library", "pub", "cafe", "bakery", "restaurant", "gym")[::3][:7]
    errands = tuple(
        Appointment(day, 14, 15.5, place) for day, place in zip((4, 5, 11, 12, 18, 19, 25), venues, strict=True)
    )
    life = live(town, Person(7, appointments=errands), FIRST_DAY + timedelta(1), DAYS - 1)
    points = record(life, MIXED, seed=7).points
    day = (points.time_ms - life.start_ms) // DAY_MS
    town.write_extract(folder / "town.osm.pbf")
    write_csv(points[day < 10], folder / "first days.csv")
    write_csv(points[day >= 31], folder / "last days.csv")
    (folder / "late.json").write_text(json.dumps({"points": batch_of(points[day == 30])}))

    install.run("roads", "town.osm.pbf", "--name", "Simulated town")
    ada, bo = sign_up(install, "ada", "--admin"), sign_up(install, "bo")
    ada.upload("first days.csv", (folder / "first days.csv").read_bytes())
    ada.upload("2026_MARCH.json", reported_visit(town.home(90), life.start_ms - 9 * HOUR_MS))
    assert ada.upload("holiday.mp4", bytes(range(256)) * 20)["state"] == "failed"
    phone = add_phone(ada, "Ada’s phone", points[(day >= 8) & (day < 30)])
    at_home = record(live(town, Person(7), FIRST_DAY + timedelta(15), 1), THRIFTY.faultless(), seed=3).points
    add_phone(ada, "Kitchen tablet", at_home[:8])
    bos_life = live(town, Person(8, appointments=errands), FIRST_DAY + timedelta(1), DAYS - 1)
    bos_phone = add_phone(bo, "Bo’s phone", record(bos_life, THRIFTY, seed=8).points)
    ada.settle()
    bo.settle()
    at_errands = [next(visit for visit in life.visits if visit.place == place) for place in venues]
    moments = correct(ada, town, [from_ms((visit.start_ms + visit.end_ms) // 2) for visit in at_errands])
    befriend(ada, bo)
    ada.upload("deer.csv", herd_csv(town.site, from_ms(life.end_ms), 10).encode(), to="studies/")

    place = bos_life.homes[0].place
    here = {"lat": round(place.lat_deg, 6), "lon": round(place.lon_deg, 6)}
    ada.put("recording/", paused=True)
    time.sleep(1)  # The point must come after the start of Bo's share.
    paused_point = here | {"time": datetime.now(UTC).replace(microsecond=0).isoformat()}
    bos_phone.post("/ingest/batch", points=[paused_point | {"accuracy_m": 12}])
    time.sleep(2)  # A pause starts and ends on a whole second.
    ada.put("recording/", paused=False)
    while ada.get("friends/")[0]["lat"] is None:
        time.sleep(1)
    ada.settle()
    bo.settle()
    tokens = {"ada": ada.token, "bo": bo.token, "phone": phone.token}
    spare_copies = int(((day >= 8) & (day < 10)).sum())
    return {"tokens": tokens, "moments": moments, "paused_point": paused_point, "spare_copies": spare_copies}


def shown(ada, bo):
    ada.settle()
    visits, trips = ada.timeline()
    paths = "corrections/ devices/ imports/ links/ friends/ comparisons/ studies/1/ regions/ summary/ tokens/"
    home = ada.get("summary/")["homes"][0]
    names = f"names/?lat={home['lat']}&lon={home['lon']}"
    return {
        "replies": {path: ada.get(path) for path in paths.split()},
        "map_names": {names: ada.get(names)},
        "visits": visits,
        "fitted_trips": sum(trip["fitted"] for trip in trips),
        "points": {"ada": ada.points(), "bo": bo.points()},
    }


def write(run, into):
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        install = Install(folder, folder / "data", program=(sys.executable, run))
        with serving(install):
            known = live_in(install)
        install.run("shell", "--command", LEAVE_WORK_PENDING.format(token=known["tokens"]["phone"]))
        install.run("backup", "backup.zip")
        shutil.rmtree(install.data / "backups", ignore_errors=True)
        for path in install.data.glob("services/supervisord.*"):  # They name this machine's folders.
            path.unlink()
        with tarfile.open(into, "w:xz", preset=9) as kept:
            kept.add(install.data, "data")
            kept.add(folder / "backup.zip", "backup.zip")
            with serving(install):
                ada, bo = (Program(install.port, known["tokens"][name]) for name in ("ada", "bo"))
                (folder / "shown.json").write_text(json.dumps(known | shown(ada, bo), indent=1))
                (folder / "archive.zip").write_bytes(ada.send("GET", "export/archive.zip").data)
            kept.add(folder / "archive.zip", "archive.zip")
            kept.add(folder / "shown.json", "shown.json")


if __name__ == "__main__":
    write(*(Path(argument).resolve() for argument in sys.argv[1:]))
