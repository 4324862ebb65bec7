"""Prometheus metrics. All are read from the database and Redis at the scrape, so any web process gives the same."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping

from django.conf import settings
from django.http import HttpRequest, HttpResponse
from django.utils.crypto import constant_time_compare
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_safe
from prometheus_client import CONTENT_TYPE_PLAIN_0_0_4, generate_latest
from prometheus_client.core import GaugeMetricFamily
from prometheus_client.registry import Collector

from operations.monitoring.snapshot import Snapshot, snapshot
from operations.monitoring.traffic import WINDOWS
from operations.monitoring.work import QUEUES


@require_safe
@never_cache
def metrics(request: HttpRequest) -> HttpResponse:
    if not settings.METRICS_TOKEN:
        return HttpResponse("Set SOJOURN_METRICS_TOKEN to turn metrics on.\n", "text/plain", status=404)
    if not constant_time_compare(request.headers.get("Authorization", ""), f"Bearer {settings.METRICS_TOKEN}"):
        return HttpResponse(status=401, headers={"WWW-Authenticate": "Bearer"})
    return HttpResponse(generate_latest(InstanceCollector()), CONTENT_TYPE_PLAIN_0_0_4)


class InstanceCollector(Collector):
    def collect(self) -> Iterable[GaugeMetricFamily]:
        now = snapshot(WINDOWS["day"])
        return [*_of_traffic(now), *_of_histories(now), *_of_work(now), *_of_storage(now)]


def _of_traffic(now: Snapshot) -> Iterator[GaugeMetricFamily]:
    points = sum((Counter(step["points"]) for step in now["received"]), Counter())
    yield _by("protocol", "points_received_last_day", "Points received in the last 24 hours.", points)
    labels = ["outcome", "cause", "protocol"]
    text = "Requests refused or unusable in the last 24 hours."
    family = GaugeMetricFamily("sojourn_requests_turned_away_last_day", text, labels=labels)
    for row in now["turned_away"]:
        family.add_metric([row["outcome"], row["cause"], row["protocol"]], row["requests"])
    yield family


def _of_histories(now: Snapshot) -> Iterator[GaugeMetricFamily]:
    phones = [phone for account in now["accounts"] for phone in account["phones"]]
    yield _one("accounts", "Accounts.", len(now["accounts"]))
    yield _one("points", "Points stored.", sum(account["points"] for account in now["accounts"]))
    yield _one("phones", "Phones that have a token.", len(phones))
    yield _one("phones_silent", "Phones that have gone silent.", sum(phone["is_silent"] for phone in phones))
    yield _by("source", "points_analysed", "Points analysed.", now["quality"]["sources"])
    yield _by("reason", "points_rejected", "Points set aside.", now["quality"]["rejected"])


def _of_work(now: Snapshot) -> Iterator[GaugeMetricFamily]:
    work = now["work"]
    served = Counter(queue for beat in work["heartbeats"] if beat["is_alive"] for queue in beat["queues"])
    states = Counter(row["state"] for row in now["imports"])
    severities = Counter(str(problem["severity"]) for problem in now["problems"])
    yield _by("severity", "problems", "Problems on the monitoring page.", _zeroed(severities, "error", "warning"))
    yield _one("redis_up", "Whether Redis answers.", work["redis_is_up"])
    yield _by("queue", "queue_depth", "Jobs that are due.", work["queue_depths"])
    yield _by("queue", "workers", "Workers with a recent heartbeat.", _zeroed(served, *QUEUES))
    yield _one("jobs_failed", "Jobs that keep failing.", len(work["failed_jobs"]))
    yield _one("analysis_lag_seconds", "Age of the oldest change not yet analysed.", work["analysis_lag_s"])
    yield _by("state", "imports", "Imports; failures count for a week.", _zeroed(states, "queued", "running", "failed"))


def _of_storage(now: Snapshot) -> Iterator[GaugeMetricFamily]:
    storage = now["storage"]
    yield _one("database_bytes", "Size of the database.", storage["database_bytes"])
    yield _one("uploads_bytes", "Size of the uploads still kept.", storage["uploads_bytes"])
    yield _one("disk_free_bytes", "Free space under the data folder.", storage["disk_free_bytes"])
    backup_at = storage["last_backup_at"]
    yield _one(
        "last_backup_timestamp_seconds", "When the last backup was made.", backup_at.timestamp() if backup_at else 0
    )


def _zeroed(counts: Counter[str], *names: str) -> dict[str, int]:
    """An alert on a series that is absent never fires."""
    return {name: counts[name] for name in names}


def _one(name: str, text: str, value: float | None) -> GaugeMetricFamily:
    return GaugeMetricFamily(f"sojourn_{name}", text, value=value)


def _by(label: str, name: str, text: str, values: Mapping[str, float]) -> GaugeMetricFamily:
    family = GaugeMetricFamily(f"sojourn_{name}", text, labels=[label])
    for key, value in values.items():
        family.add_metric([key], value)
    return family
