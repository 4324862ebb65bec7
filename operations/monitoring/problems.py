"""What needs an admin's attention, worst first, each with what to do about it."""

from collections.abc import Iterator
from datetime import timedelta
from typing import Literal, TypedDict

from django.conf import settings
from django.db.models import Min
from django.template.defaultfilters import filesizeformat
from django.utils import timezone
from django.utils.translation import gettext as _
from django.utils.translation import ngettext

from accounts import mail
from accounts.models import Person
from ingest.models import Import
from operations.heartbeats import SCHEDULER
from operations.monitoring.histories import Account
from operations.monitoring.storage import Storage
from operations.monitoring.work import QUEUES, ImportStatus, Workload

LONG_LAG_S = 600
LITTLE_DISK_BYTES = 2 * 1024**3


class Problem(TypedDict):
    code: str
    severity: Literal["error", "warning"]
    text: str


def problems(work: Workload, storage: Storage, imports: list[ImportStatus], accounts: list[Account]) -> list[Problem]:
    found = [*_of_work(work), *_of_storage(storage), *_of_mail(), *_of_people(imports, accounts)]
    return sorted(found, key=lambda problem: problem["severity"])


def _error(code: str, text: str) -> Problem:
    return Problem(code=code, severity="error", text=text)


def _warning(code: str, text: str) -> Problem:
    return Problem(code=code, severity="warning", text=text)


def _of_work(work: Workload) -> Iterator[Problem]:
    if failed := len(work["failed_jobs"]):
        yield _error("jobs_failed", ngettext("%d job keeps failing.", "%d jobs keep failing.", failed) % failed)
    if not work["redis_is_up"]:
        yield _error("redis_down", _("Redis is down. Points are still stored, but analysis, imports and sign-in wait."))
        return
    alive = [heartbeat for heartbeat in work["heartbeats"] if heartbeat["is_alive"]]
    for queue in QUEUES:
        if not any(queue in heartbeat["queues"] for heartbeat in alive):
            yield _error("no_worker", _("No worker serves the %s queue. Its work waits, and none is lost.") % queue)
    if not any(heartbeat["name"] == SCHEDULER for heartbeat in alive):
        yield _error("no_scheduler", _("The scheduler is not running, so backups and retries do not start."))
    if work["analysis_lag_s"] > LONG_LAG_S:
        text = _("The analysis is %d minutes behind. If no large import explains it, check the workers' log.")
        yield _warning("analysis_behind", text % (work["analysis_lag_s"] // 60))


def _of_storage(storage: Storage) -> Iterator[Problem]:
    free_bytes = storage["disk_free_bytes"]
    if free_bytes is not None and free_bytes < LITTLE_DISK_BYTES:
        text = _("Only %s of disk is free. Once it is full, phones are told to try again later.")
        yield _error("disk_low", text % filesizeformat(free_bytes))
    since = storage["last_backup_at"] or Person.objects.aggregate(first=Min("date_joined"))["first"]
    interval = timedelta(hours=settings.BACKUP_EVERY_HOURS)
    if interval and since and timezone.now() - since > 2 * interval:
        yield _warning("backup_overdue", _("A scheduled backup is overdue. Check the workers' log."))


def _of_mail() -> Iterator[Problem]:
    advice = {
        "password": _("The mail server refused the user or password in SOJOURN_EMAIL_URL."),
        "refused": _("The mail server refused it. Check SOJOURN_EMAIL_FROM, and that server's log."),
        "unreachable": _("The mail server could not be reached. Check it, and SOJOURN_EMAIL_URL."),
    }
    if cause := mail.last_failure():
        yield _warning("mail_failed", _("The latest e-mail was not sent. %s") % advice[cause])


def _of_people(imports: list[ImportStatus], accounts: list[Account]) -> Iterator[Problem]:
    if failed := sum(row["state"] == Import.State.FAILED for row in imports):
        text = ngettext("%d import failed in the last week.", "%d imports failed in the last week.", failed)
        yield _warning("imports_failed", text % failed)
    if full := sum(account["points"] >= settings.QUOTA_POINTS for account in accounts):
        text = ngettext("%d account has used up its quota.", "%d accounts have used up their quota.", full)
        yield _warning("quota_reached", text % full)
    if silent := sum(phone["is_silent"] for account in accounts for phone in account["phones"]):
        text = ngettext("%d phone has gone silent.", "%d phones have gone silent.", silent)
        yield _warning("phones_silent", text % silent)
