import base64
import json
from urllib.parse import parse_qs, urlsplit

import pytest
from django.urls import reverse

from accounts import devices
from accounts.models import Device, Pause
from ingest.writer import write_batch
from tests.ingest.helpers import batch_of, stored


@pytest.fixture
def add(ada, client_for):
    return lambda **extra: client_for(ada).post(reverse("api-devices"), {"name": "Ada's phone"}, **extra).json()


def report(client, token):
    return client.get(f"/ingest/osmand/{token}?lat=1&lon=1&timestamp=1930367167000").status_code


def app_named(device, name):
    return next(app for app in device["apps"] if app["app"] == name)


def test_a_token_is_shown_once_and_can_be_replaced_and_revoked(ada, add, client, client_for):
    device = add()
    url = reverse("api-device-token", args=[device["id"]])
    assert report(client, device["token"]) == 200
    assert (
        device["token"] not in f"{Device.objects.values().get()} {client_for(ada).get(reverse('api-devices')).json()}"
    )

    new_token = client_for(ada).post(url).json()["token"]
    assert (report(client, device["token"]), report(client, new_token)) == (401, 200)

    client_for(ada).delete(url)
    assert report(client, new_token) == 401
    assert len(stored(ada)) == 1


def test_only_a_device_without_points_can_be_removed(ada, add, client, client_for):
    used, unused = add(), add()
    report(client, used["token"])

    assert client_for(ada).delete(reverse("api-device", args=[used["id"]])).status_code == 409
    assert client_for(ada).delete(reverse("api-device", args=[unused["id"]])).status_code == 204
    assert Device.objects.get().pk == used["id"]


def test_a_files_device_can_be_renamed_but_gets_no_token(ada, client_for):
    write_batch(ada.pk, batch_of([1]))
    pk = Device.objects.get().pk

    renamed = client_for(ada).patch(reverse("api-device", args=[pk]), {"name": "Watch", "point_count": 9}).json()

    assert (renamed["name"], renamed["point_count"]) == ("Watch", 1)
    assert client_for(ada).post(reverse("api-device-token", args=[pk])).status_code == 404


def test_nobody_else_sees_or_touches_a_device(ada, add, stranger, admin, client_for):
    device = add()
    requests = [("get", "api-device"), ("patch", "api-device"), ("post", "device-setup")]
    requests += [("post", "api-device-token"), ("delete", "api-device-token"), ("delete", "api-device")]
    for person, is_allowed in [(stranger, False), (admin, False), (ada, True)]:
        for method, name in requests:
            reply = getattr(client_for(person), method)(reverse(name, args=[device["id"]]), {"token": device["token"]})
            assert reply.status_code < 300 if is_allowed else reply.status_code == 404


def test_the_number_of_phones_is_limited(ada, add, monkeypatch):
    monkeypatch.setattr(devices, "MAX_PHONES", 1)
    add()
    assert "Remove one" in add()["detail"]


def test_pausing_twice_is_one_pause(ada, client_for):
    client, url = client_for(ada), reverse("api-recording")
    for _ in range(2):
        assert client.put(url, {"paused": True}).json()["paused_since"]
    assert client.put(url, {"paused": False}).json() == {"paused": False, "paused_since": None}
    assert Pause.objects.get().end


@pytest.mark.parametrize(
    ("public_url", "listen_host", "browser_host", "address"),
    [
        ("https://sojourn.example.org", "127.0.0.1", "localhost:8000", "https://sojourn.example.org"),
        ("", "0.0.0.0", "192.168.1.20:8000", "http://192.168.1.20:8000"),
        ("", "192.168.1.20", "localhost:8000", "http://192.168.1.20:8000"),
        ("", "0.0.0.0", "0.0.0.0:8000", None),
        ("", "127.0.0.1", "[::1]:8000", None),
        ("http://app.localhost", "127.0.0.1", "127.0.0.2", None),
    ],
)
def test_a_code_never_holds_an_address_that_means_the_phone_itself(
    add, settings, public_url, listen_host, browser_host, address
):
    settings.PUBLIC_URL, settings.LISTEN_HOST = public_url, listen_host
    settings.SITE_URL = public_url or f"http://{listen_host}:8000"

    device = add(HTTP_HOST=browser_host)

    assert device["address"] == address
    assert any(app["qr_text"] or app["link"] for app in device["apps"]) == bool(address)


def test_an_app_set_up_from_its_code_can_report(ada, add, client):
    device = add()
    inline = parse_qs(urlsplit(app_named(device, "OwnTracks")["qr_text"]).query)["inline"][0]
    owntracks = json.loads(base64.b64decode(inline))
    basic = base64.b64encode(f"{owntracks['username']}:{owntracks['password']}".encode()).decode()
    message = {"_type": "location", "lat": 1, "lon": 2, "tst": 1930367001}
    client.post(owntracks["url"], message, "application/json", HTTP_AUTHORIZATION=f"Basic {basic}")
    client.get(app_named(device, "OsmAnd")["qr_text"].format(1, 2, 1930367002000, *range(9)))
    gpslogger = app_named(device, "GPSLogger")["qr_text"]
    client.get(gpslogger.replace("%LAT", "1").replace("%LON", "2").replace("%TIMESTAMP", "1930367003"))
    client.post(app_named(device, "Traccar Client")["qr_text"].split("?")[0] + "?lat=1&lon=2&timestamp=1930367004")

    assert (stored(ada).time_ms // 1000 % 10).tolist() == [1, 2, 3, 4]
