from datetime import timedelta

import pytest
from django.core.files.base import ContentFile
from django.core.files.storage import default_storage
from django.utils import timezone

from accounts.models import Device, Person
from analysis.core.items import Reason
from analysis.models import Day, Place, Rejection
from base.text import Sentence
from ingest.models import Import, Traffic
from operations.heartbeats import SCHEDULER, beat


@pytest.fixture(autouse=True)
def _roomy_disk(monkeypatch):
    monkeypatch.setattr("operations.monitoring.problems.LITTLE_DISK_BYTES", 0)


@pytest.fixture
def workers():
    for name, queues in {"live-1": ["live"], "bulk-1": ["bulk"], SCHEDULER: []}.items():
        beat(name, queues)


@pytest.fixture
def failed_import(ada):
    return Import.objects.create(
        owner=ada,
        state=Import.State.FAILED,
        cause="cut_off",
        file_name="SECRET trip.gpx",
        sentences=[Sentence("Cannot read SECRET on line 3.").stored],
        upload=default_storage.save("imports/upload", ContentFile(b"SECRET")),
        size_bytes=6,
    )


@pytest.fixture
def busy_server(ada, bo, workers, failed_import):
    """Bo's phone is silent. Whatever an admin must not see holds the word SECRET."""
    now = timezone.now()
    Person.objects.update(opted_in_at=now - timedelta(days=90))
    Device.objects.create(owner=ada, name="Pixel", token_digest="a", last_report_at=now, point_count=900)
    Device.objects.create(owner=ada, name="SECRET from a file", tag="SECRET", point_count=100)
    Device.objects.create(owner=bo, name="iPhone", token_digest="b", last_report_at=now - timedelta(days=3))
    Place.objects.create(owner=ada, key="k", lat=52.5123, lon=13.4123, radius_m=50, name="SECRET clinic")
    Day.objects.create(owner=ada, utc_date=now.date(), point_count=1000, gps_count=600, wifi_count=250, cell_count=100)
    Rejection.objects.bulk_create(
        Rejection(owner=ada, time=now, position_hash=n, reason=Reason.JITTER) for n in range(20)
    )
    hour = now.replace(minute=0, second=0, microsecond=0)
    for hours_ago, protocol, outcome, cause, count in [
        (0, "owntracks", "received", "", 40),
        (3, "owntracks", "received", "", 25),
        (3, "overland", "received", "", 200),
        (5, "import", "received", "", 100),
        (72, "owntracks", "received", "", 635),
        (1, "traccar", "refused", "bad_token", 7),
        (2, "traccar", "refused", "bad_token", 5),
        (2, "owntracks", "unusable", "encrypted", 3),
    ]:
        Traffic.objects.create(
            hour=hour - timedelta(hours=hours_ago), protocol=protocol, outcome=outcome, cause=cause, count=count
        )
