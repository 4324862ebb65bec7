import re
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from datetime import date, timedelta
from functools import partial
from http import HTTPStatus
from pathlib import Path
from time import monotonic

from benchmarks.drill import Failure, check, wait_until
from benchmarks.drill.people import Account, Phone
from benchmarks.drill.server import Server, filled, running, small_disk
from ingest.columns import Points
from launcher.data import short_scratch_folder
from simulation import LOGGER, Person, Town, live, record, write_gpx

VICTIMS = ("bulk", "live", "redis", "web", "postgres")
DAYS = [date(2025, 3, 3) + timedelta(days) for days in range(21)]
DELETED_DAY = DAYS[9]
LARGEST_POST = 500


def simulated_points(seed: int) -> Points:
    return record(live(Town(seed=1), Person(seed), DAYS[0], len(DAYS)), LOGGER.every(2), seed).points


def kill_each_part(server: Server, importer: Account, files: list[Path]) -> None:
    for victim, file in zip(VICTIMS, files, strict=True):
        number = importer.upload(file)
        check(importer.wait_for_import(number, "running")["state"] == "running", "an import is under way")
        started_s = monotonic()
        server.kill(victim)
        outcome = importer.wait_for_import(number)
        check(outcome["state"] == "done", f"it finishes, {monotonic() - started_s:.0f} s after {victim} was killed")


def kill_during_a_live_step(server: Server, phone: Phone) -> None:
    phone.account.wait_for_analysis()
    with server.stalling("analysis_day") as wait_until_stalled:  # A step writes the days' counts after its visits.
        check(phone.send(), "a post is taken")
        wait_until_stalled()
        server.kill("live")
    started_s = monotonic()
    phone.account.wait_for_analysis()
    check(True, f"it is analysed {monotonic() - started_s:.0f} s after live was killed in the middle of its step")


def kill_during_a_deletion(server: Server, account: Account) -> None:
    before = account.results(DAYS), account.stored_times_ms()
    with ThreadPoolExecutor() as pool, server.stalling("ingest_point") as wait_until_stalled:
        deletion = pool.submit(account.delete, DELETED_DAY)
        wait_until_stalled()
        server.kill("web")
    check(deletion.exception(), "a deletion during which web was killed gets no answer")
    check((account.results(DAYS), account.stored_times_ms()) == before, "and has deleted nothing")
    deleted = account.delete(DELETED_DAY)
    check(deleted == len(before[1]) - len(account.stored_times_ms()) > 0, f"sent again, it deletes {deleted:,} points")


def fill_the_disk(disk: Path, phone: Phone, file: Path) -> None:
    phone.refusals.clear()
    with filled(disk):
        wait_until(lambda: not phone.send(LARGEST_POST) and phone.refusals, "a post was refused")
        status, text = phone.refusals[0]
        check(status == HTTPStatus.SERVICE_UNAVAILABLE and "disk" in text, f"a full disk gives phones a 503: {text}")
        upload = phone.account.request("POST", "/api/v1/imports/", fields={"file": (file.name, file.read_bytes())})
        text = upload.data.decode()
        check(upload.status == HTTPStatus.SERVICE_UNAVAILABLE and "disk" in text, f"and uploads too: {text}")
    wait_until(lambda: phone.send(LARGEST_POST), "a post was taken again")


def compare_with_undisturbed(server: Server, importer: Account, files: list[Path], phones: list[Phone]) -> None:
    twins = {importer: Account(server, f"{importer.name}-undisturbed")}
    for file in files:
        twins[importer].wait_for_import(twins[importer].upload(file))
    twins[importer].wait_for_analysis()
    twins[importer].delete(DELETED_DAY)
    for phone in phones:
        while phone.sent_count < len(phone.points):  # How far it has got depends on the machine's speed.
            wait_until(partial(phone.send, LARGEST_POST), "the phone's queue was empty")
        points = phone.acknowledged
        is_whole = phone.account.stored_times_ms() == points.time_ms.tolist()
        check(is_whole, f"each of {phone.account.name}'s {len(points):,} acknowledged points is stored exactly once")
        twins[phone.account] = Account(server, f"{phone.account.name}-undisturbed")
        for start in range(0, len(points), LARGEST_POST):
            twins[phone.account].post(points[start : start + LARGEST_POST])
    for account, twin in twins.items():
        undisturbed = twin.results(DAYS)
        for name, items in account.results(DAYS).items():
            is_same = items == undisturbed[name]
            check(
                is_same and (items or account is not importer),
                f"{account.name}'s {len(items)} {name} are as if undisturbed",
            )


def check_log(log: str, accounts: list[Account], points: Points) -> None:
    tokens = [token for account in accounts for token in (account.token, account.phone_token)]
    check(not any(token in log for token in tokens), f"the log, of {len(log.splitlines()):,} lines, holds no token")
    # Everyone lives in one town, so any of their coordinates starts as these do.
    starts = {f"{abs(degrees):.7f}"[:-5] for column in (points.lat_deg, points.lon_deg) for degrees in column[::100]}
    check(starts.isdisjoint(re.findall(r"(?<![\d:.])(\d+\.\d\d)\d", log)), "nor any coordinate")


def drill(folder: Path) -> list[str]:
    """Returns what could not be tried."""
    history = simulated_points(seed=1)
    files = [folder / f"part-{index}.gpx" for index in range(len(VICTIMS))]
    for index, file in enumerate(files):
        write_gpx(history[index * len(history) // len(files) : (index + 1) * len(history) // len(files)], file)
    disk = folder / "disk"
    with small_disk(disk) as can_fill, running(disk, folder / "log") as server:
        importer = Account(server, "ada")
        phones = [
            Phone(Account(server, name), simulated_points(seed)[::60]) for seed, name in enumerate(["bo", "cy"], 2)
        ]
        with ExitStack() as stack:
            for phone in phones:
                stack.enter_context(phone.posting())
            kill_each_part(server, importer, files)
        kill_during_a_live_step(server, phones[0])
        if can_fill:
            fill_the_disk(disk, phones[0], files[0])
        check(importer.stored_times_ms() == history.time_ms.tolist(), f"all {len(history):,} imported points are there")
        kill_during_a_deletion(server, importer)
        compare_with_undisturbed(server, importer, files, phones)
    check_log((folder / "log").read_text(), [importer, *(phone.account for phone in phones)], history)
    return [] if can_fill else ["a full disk, as mounting a small one needs root on Linux"]


with short_scratch_folder() as scratch:
    try:
        untried = drill(scratch)
    except Failure as failure:
        sys.exit(f"{(scratch / 'log').read_text()[-20_000:]}\nFAILED: {failure}")
    if untried:
        sys.exit(f"INCOMPLETE: nothing failed, but this was not tried: {'; '.join(untried)}.")
    print("The drill passed.")
