"""What a release stored opens whole in this one, by the steps that an operator takes. `write.py` made the files."""

import json
import os
import pwd
import tarfile
from datetime import timedelta
from pathlib import Path

import pytest

from analysis.core.geo import distance_m
from base.folders import is_root
from tests.launcher.conftest import install, serve  # noqa: F401
from tests.releases.program import Program, item_at, middle_of, moment

MINUTE = timedelta(minutes=1)


@pytest.fixture(params=sorted(Path(__file__).parent.glob("*.tar.xz")), ids=lambda path: path.name[:-7])
def shown(request, install):  # noqa: F811
    """Unpack a release's files where the operator stands, and tell what that release showed of them."""
    with tarfile.open(request.param) as kept:
        kept.extractall(install.folder, filter="data")
    cluster, nobody = install.data / "services/postgres", pwd.getpwnam("nobody")
    cluster.chmod(0o700)
    for path in [cluster, *cluster.rglob("*")] if is_root() else []:
        os.chown(path, nobody.pw_uid, nobody.pw_gid)
    return json.loads((install.folder / "shown.json").read_text())


def test_its_data_folder_opens(shown, install, serve):  # noqa: F811
    serve(install)

    check_install(install, shown)


def test_its_backup_restores_and_its_account_archive_imports(shown, install, serve):  # noqa: F811
    restored = install.but(data=install.folder / "restored")
    restored.run("restore", "backup.zip")
    serve(restored)
    check_install(restored, shown)

    newcomer = Program(restored.port, json.loads(restored.run("adduser", "cy", "--json"))["api_token"])
    newcomer.put("consent/", history=True)
    assert newcomer.upload("archive.zip", (install.folder / "archive.zip").read_bytes())["state"] == "done"
    check_history(newcomer, shown)
    check_pause(Program(restored.port, newcomer.post("devices/", name="New phone")["token"]), shown)


def check_install(install, shown):  # noqa: F811
    ada, bo, phone = (Program(install.port, shown["tokens"][name]) for name in ("ada", "bo", "phone"))
    check_history(ada, shown)
    assert bo.points() == shown["points"]["bo"]
    for path, fields in {
        "imports/": "id file_name state added duplicates skipped message can_undo can_retry",
        "devices/": "id name is_phone has_token point_count",
        "tokens/": "id name",
        "links/": "id friend i_allow_comparisons friend_allows_comparisons run_count my_share",
        "friends/": "name is_exact seen_at town lat lon accuracy_m",
        "comparisons/": "id proposer state first_day last_day within_m totals agreed_to_meetings meetings",
        "studies/1/": "name state individuals pairs",
        "regions/": "name in_use state bounds",
    }.items():
        assert picked(ada.get(path), fields) == picked(shown["replies"][path], fields), path
    check_pause(phone, shown)

    # Until now, the old release's own results may have been shown.
    install.run("rebuild", "ada")
    check_history(ada, shown)

    first_days = next(row for row in ada.get("imports/")["results"] if row["file_name"] == "first days.csv")
    ada.send("POST", f"imports/{first_days['id']}/undo/")
    ada.settle()
    assert ada.points()[0] == shown["points"]["ada"][0] - first_days["added"] + shown["spare_copies"]
    check_place_urls(ada, shown)


def check_place_urls(ada, shown):
    """The old keys named each place's first visit, and some of those are gone by now."""
    visits, _ = ada.timeline()
    now_there = {old["place"]: item_at(visits, middle_of(old)) for old in shown["visits"] if old["place"]}
    keys = {old_key: visit["place"] for old_key, visit in now_there.items() if visit and visit["place"]}
    assert len(keys) > 3
    assert {old_key: ada.get(f"places/{old_key}/")["key"] for old_key in keys} == keys


def check_pause(phone, shown):
    assert phone.post("/ingest/batch", points=[shown["paused_point"]])["dropped"] == 1


def check_history(ada, shown):
    ada.settle()
    corrections, fields = shown["replies"]["corrections/"], "edit start end at to new_start new_end text"
    assert ada.points() == shown["points"]["ada"]
    assert picked(ada.get("corrections/"), fields) == picked(corrections, fields)
    assert names_in(ada.get("devices/")) >= names_in(shown["replies"]["devices/"])
    assert {path: ada.get(path) for path in shown["map_names"]} == shown["map_names"]

    visits, trips = ada.timeline()
    long_visits = [visit for visit in shown["visits"] if moment(visit["end"]) - moment(visit["start"]) > 20 * MINUTE]
    now_there = [item_at(visits, middle_of(visit)) or {} for visit in long_visits]
    assert picked(now_there, "name role category note") == picked(long_visits, "name role category note")
    assert names_in(visits) >= {"Home", "Work", "Chez Léa"}
    assert sum(trip["fitted"] for trip in trips) >= 0.9 * shown["fitted_trips"] > 0
    check_corrections(ada, visits, trips, {each["edit"]: each for each in corrections}, shown["moments"])


def check_corrections(ada, visits, trips, made, moments):
    def visit_of(edit, shift=timedelta()):
        return item_at(visits, moment(moments[edit]) + shift)

    def reason_of(edit):
        at = moment(made[edit]["start"])
        days = (ada.get(f"days/{at.date() + timedelta(day)}/points/")["points"] for day in (0, 1))
        return next(point["reason"] for points in days for point in points if moment(point["time"]) == at)

    assert span_of(visit_of("add_visit")) == span_of(made["add_visit"])
    assert is_at(visit_of("add_visit"), made["add_visit"]["at"])
    assert visit_of("delete_visit") is None
    halves = visit_of("split_visit", -MINUTE), visit_of("split_visit", MINUTE)
    assert moment(halves[0]["end"]) == moment(made["split_visit"]["start"]) == moment(halves[1]["start"])
    assert span_of(visit_of("merge_visits")) == pytest.approx(span_of(made["merge_visits"]), abs=600)
    assert moment(visit_of("retime_visit")["start"]) == moment(made["retime_visit"]["new_start"])
    assert is_at(visit_of("move_visit"), made["move_visit"]["to"])
    assert visit_of("note_visit")["note"] == made["note_visit"]["text"]
    assert item_at(trips, moment(moments["set_mode"]))["mode"] == made["set_mode"]["text"]
    assert (reason_of("reject_point"), reason_of("restore_point")) == ("by_owner", None)

    assert visit_of("rename_place")["name"] == made["rename_place"]["text"]
    assert visit_of("categorise_place")["category"] == made["categorise_place"]["text"]
    assert is_at(visit_of("move_place")["place_at"], made["move_place"]["to"])
    assert is_at(visit_of("merge_places")["place_at"], made["merge_places"]["to"], within_m=30)
    assert [place["key"] for place in ada.get("places/?kind=hidden")["places"]] == [visit_of("hide_place")["place"]]

    summary = ada.get("summary/")
    [home], [work] = summary["homes"], summary["works"]
    assert is_at(home, made["set_home"]["at"])
    assert is_at(work, made["set_work"]["at"])
    assert moment(work["until"]) == moment(made["no_work"]["start"])


def picked(reply, fields):
    rows = reply.get("results", [reply]) if isinstance(reply, dict) else reply
    return [{field: row.get(field, "missing") for field in fields.split()} for row in rows]


def names_in(rows):
    return {row["name"] for row in rows}


def span_of(item):
    return [moment(item[end]).timestamp() for end in ("start", "end")]


def is_at(item, position, within_m=1):
    return distance_m(item["lat"], item["lon"], position["lat"], position["lon"]) <= within_m
