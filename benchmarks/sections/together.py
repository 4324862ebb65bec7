"""A comparison and a study, from the request until the workers have finished, and their pages."""

from collections.abc import Iterator
from datetime import UTC, datetime, timedelta

from benchmarks.accounts import Account
from benchmarks.bench import Bench
from benchmarks.tables import Table, duration
from benchmarks.timing import seconds_of, wait_until
from simulation.herd import herd_csv

COMPARED_DAYS = 365
PATHS = (
    *("/together/", "/together/links/{link}/", "/together/comparisons/{comparison}/", "/studies/{study}/"),
    *("/api/v1/links/{link}/", "/api/v1/comparisons/{comparison}/", "/api/v1/comparisons/{comparison}/preview/"),
    *("/api/v1/studies/{study}/", "/api/v1/studies/{study}/pairs.csv"),
)


def measure(bench: Bench) -> Iterator[Table]:
    first, second = (bench.loaded("sparse", size) for size in bench.scale.sizes[1:])
    ada, bo = first.account, second.account
    link = bo.api("links/", "POST", {"token": ada.api("link-invitations/", "POST")["token"]})["id"]
    for account in (ada, bo):
        account.api(f"links/{link}/", "PATCH", {"i_allow_comparisons": True})
    days = {"first_day": str(first.last_day - timedelta(COMPARED_DAYS)), "last_day": str(first.last_day)}
    comparison = ada.api("comparisons/", "POST", {"link": link, "within_m": 100, **days})["id"]
    bo.api(f"comparisons/{comparison}/approval/", "POST")
    rows = [[f"comparing two people over {COMPARED_DAYS} days", _until_done(ada, f"comparisons/{comparison}/")]]

    (bench.folder / "herd.csv").write_text(herd_csv(bench.town.site, datetime.now(UTC)))
    study = ada.upload(bench.folder / "herd.csv", to="studies/")
    rows.append(["a study of a simulated herd", _until_done(ada, f"studies/{study}/")])

    ids = {"link": link, "comparison": comparison, "study": study}
    for path in PATHS:
        took_s = min(seconds_of(ada.send, "GET", path.format(**ids)) for _ in range(3))
        rows.append([f"`{path}`", duration(took_s)])
    yield Table("Comparisons and studies", ["what", "takes"], rows)


def _until_done(account: Account, path: str) -> str:
    took_s = seconds_of(wait_until, lambda: account.api(path)["state"] in ("done", "failed"))
    return duration(took_s) if account.api(path)["state"] == "done" else "**failed**"
