"""Each app's real request, and the exact reply that it needs."""

import base64
import io
import json
from datetime import timedelta

import pytest
from django.db import OperationalError
from django.test import Client
from django.utils import timezone
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from accounts.devices import set_paused
from accounts.models import Device, Pause, Person
from base.times import from_ms
from ingest.columns import Points, Source
from ingest.models import ChangedSpan
from ingest.protocols import senders, views
from ingest.protocols.apps import replying_to_owntracks
from tests.ingest.helpers import assert_same_points, stored, traffic_counts

TIME_S, ISO = 1930367167, "2031-03-04T05:06:07Z"
WHERE = "lat=12.3456&lon=-45.6789"
JSON, FORM = "application/json", "application/x-www-form-urlencoded"

OWNTRACKS = {"_type": "location", "lat": 12.3456, "lon": -45.6789, "tst": TIME_S, "acc": 14, "alt": 31, "vel": 36}
OWNTRACKS["batt"] = 71
FEATURE = {
    "geometry": {"type": "Point", "coordinates": [-45.6789, 12.3456]},
    "properties": {"timestamp": ISO, "horizontal_accuracy": 14, "altitude": 31, "speed": 10, "battery_level": 0.71},
}
TRACCAR = f"id=phone&{WHERE}&timestamp={TIME_S}&speed=19.438445&altitude=31&accuracy=14&batt=71"
COORDS = {"latitude": 12.3456, "longitude": -45.6789, "accuracy": 14, "speed": 10, "altitude": 31}
TRACCAR_9 = {"device_id": "phone", "location": {"timestamp": ISO, "coords": COORDS, "battery": {"level": 0.71}}}
OSMAND = f"{WHERE}&timestamp={TIME_S}000&hdop=14&altitude=31&speed=10&batt=71"
GPSLOGGER = f"{WHERE}&timestamp={TIME_S}&acc=14&alt=31&spd=10&batt=71"
OURS = {"time": ISO, "lat": 12.3456, "lon": -45.6789, "accuracy_m": 14, "altitude_m": 31, "speed_mps": 10}
OURS["battery_percent"] = 71

# Protocol, method, query, body and content type.
REQUESTS = {
    "OwnTracks": ("owntracks", "POST", "", OWNTRACKS, f"{JSON}; charset=utf-8"),
    "Overland": ("overland", "POST", "", {"locations": [FEATURE]}, JSON),
    "Traccar before 9": ("traccar", "POST", TRACCAR, "", ""),
    "Traccar 9": ("traccar", "POST", "", TRACCAR_9, JSON),
    "Traccar 10": ("traccar", "POST", "", TRACCAR, FORM),
    "OsmAnd": ("osmand", "GET", OSMAND, "", ""),
    "GPSLogger": ("gpslogger", "GET", GPSLOGGER, "", ""),
    "GPSLogger with a body": ("gpslogger", "POST", "", GPSLOGGER, ""),
}
SUCCESS = {"owntracks": b"[]", "overland": b'{"result":"ok"}', "traccar": b"", "osmand": b"", "gpslogger": b""}

every_app = pytest.mark.parametrize("request_", REQUESTS.values(), ids=REQUESTS)
every_protocol = pytest.mark.parametrize("protocol", SUCCESS)


@pytest.fixture
def send(token):
    client = Client(enforce_csrf_checks=True)

    def request(protocol, method="POST", query="", body="", content_type=JSON, *, token=token, slash="", **extra):
        path = f"/ingest/{protocol}"
        if protocol == "owntracks":
            extra["HTTP_AUTHORIZATION"] = f"Basic {base64.b64encode(f'ada:{token}'.encode()).decode()}"
        elif protocol in ("overland", "batch"):
            extra["HTTP_AUTHORIZATION"] = f"Bearer {token}"
        else:
            path += f"/{token}"
        body = body if isinstance(body, str | bytes) else json.dumps(body)
        return client.generic(method, f"{path}{slash}?{query}", body, content_type, **extra)

    return request


def assert_acknowledged(reply, protocol):
    assert (reply.status_code, reply.content) == (200, SUCCESS[protocol])
    assert not reply.content or reply["Content-Type"] == JSON


def the_point(**changes):
    details = {"accuracy_m": 14, "altitude_m": 31, "speed_mps": 10, "battery_percent": 71}
    return Points.of([TIME_S * 1000], 12.3456, -45.6789, **details | changes)


@every_app
def test_a_point_is_stored_once_in_our_units(ada, send, request_):
    for slash in ("", "/"):
        assert_acknowledged(send(*request_, slash=slash), request_[0])

    assert_same_points(stored(ada), the_point())
    device = Device.objects.get()
    assert (device.point_count, device.software, bool(device.last_report_at)) == (1, request_[0], True)
    assert traffic_counts() == {f"{request_[0]} received": 2}


def test_a_phone_whose_clock_missed_the_week_rollover_is_stored_at_the_true_time(ada, send):
    true_s = 1_730_626_200
    send("traccar", query=f"id=phone&{WHERE}&timestamp={true_s - 1024 * 7 * 86_400}")

    assert stored(ada).time_ms.tolist() == [true_s * 1000]


@every_app
def test_a_wrong_token_gets_401(ada, send, request_):
    assert send(*request_, token="wrong").status_code == 401
    assert traffic_counts() == {f"{request_[0]} refused bad_token": 1}


def test_a_garbled_header_gets_401(db, client):
    assert client.post("/ingest/owntracks", HTTP_AUTHORIZATION="Basic é").status_code == 401


@pytest.mark.parametrize("has_consent", [True, False])
@pytest.mark.parametrize(
    "end_access",
    [
        lambda: Person.objects.update(is_active=False),
        lambda: Device.objects.update(token_digest=None),
        lambda: Device.objects.all().delete(),
    ],
    ids=["disabled", "revoked", "removed"],
)
def test_a_token_that_has_just_worked_stops_at_once(ada, send, end_access, has_consent):
    assert send("owntracks", body=OWNTRACKS).status_code == 200
    end_access()
    if not has_consent:
        Person.objects.update(opted_in_at=None)

    for body in (OWNTRACKS | {"tst": TIME_S + 1}, OWNTRACKS, ""):
        assert send("owntracks", body=body).status_code == 401
    assert len(stored(ada)) == 1


def test_a_device_token_reads_nothing(client, token):
    assert client.get("/api/v1/devices/", HTTP_AUTHORIZATION=f"Bearer {token}").status_code == 401


@every_app
def test_after_opting_out_points_are_acknowledged_and_dropped(ada, send, request_):
    Person.objects.update(opted_in_at=None)
    assert_acknowledged(send(*request_), request_[0])
    assert not stored(ada)
    assert traffic_counts() == {f"{request_[0]} unusable not_recording": 1}


def test_a_point_timed_within_a_pause_is_dropped_after_resuming(ada, send):
    set_paused(ada, True)
    Pause.objects.update(start=timezone.now() - timedelta(hours=1))
    set_paused(ada, False)
    now_s = int(timezone.now().timestamp())

    for time_s in (now_s - 60, now_s):
        assert_acknowledged(send("owntracks", body=OWNTRACKS | {"tst": time_s}), "owntracks")

    assert stored(ada).time_ms.tolist() == [now_s * 1000]


@every_protocol
def test_what_can_never_become_valid_is_acknowledged(ada, send, protocol):
    for body in [
        "",
        "{",
        "null",
        "[1]",
        '{"locations": 3}',
        "[" * 100_000,
        b"\xff\xfe\0",
        "lat=%LAT&lon=%LON",
        "&a=1" * 2000,
    ]:
        assert_acknowledged(send(protocol, body=body), protocol)
    assert not stored(ada)


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"_type": "waypoint"}, "no_point"),
        ({"_type": "encrypted"}, "encrypted"),
        ({"lat": 91}, "invalid_point"),
        ({"lat": 0, "lon": 0}, "invalid_point"),
        ({"tst": 1e30}, "invalid_point"),
        ({"tst": "03/04/2031 05:06"}, "invalid_point"),
    ],
)
def test_an_unusable_message_is_counted_by_its_cause(ada, send, change, cause):
    assert_acknowledged(send("owntracks", body=OWNTRACKS | change), "owntracks")
    assert not stored(ada)
    assert traffic_counts() == {f"owntracks unusable {cause}": 1}


json_values = (
    st.integers() | st.floats() | st.sampled_from([None, True, "", "\0", "\ud800", "1e999", "-", [], [[1]], {}])
)


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.dictionaries(st.sampled_from([*OWNTRACKS, *OURS, "source", "timestamp", "location", "speed"]), json_values))
def test_no_value_in_any_field_is_an_error(send, junk):
    assert_acknowledged(send("owntracks", body=OWNTRACKS | junk), "owntracks")
    assert_acknowledged(send("traccar", query=TRACCAR, body=junk), "traccar")
    assert send("batch", body={"points": [OURS | junk]}).status_code == 200


def test_one_bad_item_does_not_cost_overland_its_batch(ada, send):
    ambiguous = FEATURE | {"properties": {"timestamp": "03/04/2031 05:06", "speed": float("nan")}}
    items = [{"properties": {"action": "will_terminate"}}, None, ambiguous, FEATURE]
    assert_acknowledged(send("overland", body={"locations": items}), "overland")
    assert_same_points(stored(ada), the_point())


@pytest.mark.parametrize("query", ["id=phone", f"{TRACCAR}&valid=false", WHERE])
def test_traccar_without_a_fix_or_a_time_stores_nothing(ada, send, query):
    assert_acknowledged(send("traccar", query=query), "traccar")
    assert not stored(ada)
    assert Device.objects.get().last_report_at


@pytest.mark.parametrize(
    "time", [ISO, "2031-03-04+05:06:07", "2031-03-04T07:06:07+02:00", "2031-03-04T07:06:07.0+0200"]
)
def test_traccar_takes_other_spellings_of_time_and_position(ada, send, time):
    send("traccar", query=f"location=12.3456,-45.6789&timestamp={time}")
    assert_same_points(stored(ada), Points.of([TIME_S * 1000], 12.3456, -45.6789))


def test_gpsloggers_zeros_are_unknown_and_its_provider_is_the_source(ada, send):
    send("gpslogger", "GET", f"{WHERE}&timestamp={TIME_S}&acc=0.0&alt=0.0&spd=0.0&prov=gps")
    assert_same_points(stored(ada), Points.of([TIME_S * 1000], 12.3456, -45.6789, source=Source.GPS))


def test_our_own_endpoint_tells_what_became_of_each_point(ada, send):
    reply = send("batch", body={"points": [OURS | {"source": "cell"}, OURS, {"time": ISO}]})

    counts = {"added": 1, "duplicates": 1, "dropped": 0, "skipped": 1, "skipped_by_reason": {"no position": 1}}
    assert reply.json() == counts
    assert_same_points(stored(ada), the_point(source=Source.CELL))
    assert send("batch", body=[OURS]).status_code == 400
    assert send("batch", body={"points": [0] * 10_001}).status_code == 413


@pytest.mark.parametrize(("protocol", "status"), [("owntracks", 200), ("traccar", 200), ("overland", 413)])
def test_an_oversized_body_blocks_no_queue_and_destroys_no_batch(send, monkeypatch, protocol, status):
    monkeypatch.setattr(views, "MAX_BODY_BYTES", 10)
    assert send(protocol, body=OWNTRACKS).status_code == status
    assert next(iter(traffic_counts())).endswith("too_large")


def test_a_body_sent_in_chunks_is_read(ada, send):
    stream = {"wsgi.input": io.BytesIO(json.dumps(OWNTRACKS).encode()), "HTTP_TRANSFER_ENCODING": "chunked"}
    assert_acknowledged(send("owntracks", **stream), "owntracks")
    assert len(stored(ada)) == 1


def test_a_body_cut_short_or_lost_to_a_redirect_is_not_acknowledged(send):
    assert send("owntracks", CONTENT_LENGTH="200", **{"wsgi.input": io.BytesIO(b'{"_ty')}).status_code == 503
    assert send("owntracks", "GET").status_code == 405


def test_too_many_requests_get_the_status_that_keeps_an_iphones_point(send, monkeypatch):
    monkeypatch.setattr(senders, "MAX_REQUESTS_PER_HOUR", 0)
    reply = send(*REQUESTS["OwnTracks"])
    assert (reply.status_code, "Retry-After" in reply) == (503, True)
    assert send("batch").status_code == 429


@every_app
def test_with_the_database_down_the_reply_is_503_and_is_counted_afterwards(send, monkeypatch, request_):
    def refuse(*args):
        raise OperationalError("connection refused")

    with monkeypatch.context() as outage:
        outage.setattr("django.db.backends.base.base.BaseDatabaseWrapper.ensure_connection", refuse)
        assert send(*request_).status_code == 503
    send(*request_)

    assert traffic_counts() == {f"{request_[0]} refused unavailable": 1, f"{request_[0]} received": 1}


@pytest.mark.parametrize("points", [1, 2])
def test_a_burst_of_posts_wakes_the_analysis_once_however_far_behind_it_is(ada, send, wakes, points):
    def post(number):
        send("batch", body={"points": [OURS | {"time": TIME_S + number * points + i} for i in range(points)]})

    post(0)
    ChangedSpan.objects.update(created_at=from_ms(0))
    post(1)
    assert wakes == [ada.pk]

    ChangedSpan.objects.all().delete()
    post(2)
    assert wakes == [ada.pk, ada.pk]


def test_owntracks_is_told_of_friends_and_a_fault_there_costs_no_point(send, monkeypatch):
    friend = {"_type": "location", "tid": "bo"}
    monkeypatch.setattr(replying_to_owntracks, "listeners", [lambda owner_id, reply: reply.append(friend)])
    assert send(*REQUESTS["OwnTracks"]).json() == [friend]

    monkeypatch.setattr(replying_to_owntracks, "listeners", [len])
    assert_acknowledged(send(*REQUESTS["OwnTracks"]), "owntracks")
