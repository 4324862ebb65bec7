import gzip
import math

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.urls import reverse

from jobs.tasks import work_in_place
from roads.models import Region
from roads.regions import name_from
from tests.roads.town import at, town

REGIONS = "/api/v1/regions/"


def upload(name="seaside.osm", content=None):
    return {"file": SimpleUploadedFile(name, content or town().xml())}


def tile_at(spot, z):
    lat, lon = at(*spot)
    x, y = (lon + 180) / 360, (1 - math.asinh(math.tan(math.radians(lat))) / math.pi) / 2
    return {"z": z, "x": int(x * 2**z), "y": int(y * 2**z)}


def test_an_upload_becomes_a_region(admin, client_for, quick_builds, django_capture_on_commit_callbacks):
    client, during = client_for(admin), []
    quick_builds.append(lambda: during.extend(client.get(REGIONS).json()))

    with django_capture_on_commit_callbacks(execute=True):
        added = client.post(REGIONS, upload())

    assert (added.status_code, added.json()["state"]) == (201, "queued")
    assert during[0].items() >= {"state": "running", "step": "graph", "progress": 0.2, "in_use": False}.items()
    done = client.get(f"{REGIONS}{added.json()['id']}/").json()
    assert done.items() >= {"name": "Seaside", "state": "done", "in_use": True}.items()


def test_a_region_is_replaced_from_an_address_and_then_removed(admin, client_for, region, web_server, kept_files):
    web_server.replies["/new"] = (200, {}, town().xml())
    client = client_for(admin)

    replaced = client.put(f"{REGIONS}{region.pk}/extract/", {"url": f"{web_server.url}/new"}, format="json")
    work_in_place()

    assert (replaced.status_code, replaced.json()["in_use"]) == (202, True)
    assert Region.objects.get().build not in (None, region.build)
    assert client.delete(f"{REGIONS}{region.pk}/").status_code == 204
    assert (client.get(REGIONS).json(), kept_files("files")) == ([], [])


def test_cancelling_a_replacement_keeps_the_region(admin, client_for, region, kept_files):
    client, before = client_for(admin), kept_files("files")
    client.put(f"{REGIONS}{region.pk}/extract/", upload())

    client.delete(f"{REGIONS}{region.pk}/extract/")

    assert (Region.objects.get().state, Region.objects.get().build, kept_files("files")) == (
        "done",
        region.build,
        before,
    )


@pytest.mark.parametrize(
    ("body", "cause"),
    [
        (dict, "either a file or an address"),
        (lambda: upload() | {"url": "https://example.test/a"}, "either a file or an address"),
        (lambda: upload("track.gpx", b"<gpx/>"), "not an OpenStreetMap extract"),
        (lambda: {"url": "file:///extract.osm"}, "http:// or https://"),
        (lambda: {"url": "https://name:secret@example.test/"}, "no user name"),
        (lambda: upload("SEASIDE-latest.osm.pbf"), "already a region called SEASIDE"),
    ],
)
def test_a_bad_request_is_refused_and_keeps_nothing(admin, client_for, region, kept_files, body, cause):
    before = kept_files("files")

    reply = client_for(admin).post(REGIONS, body())

    assert reply.status_code == 400
    assert cause in reply.text
    assert (Region.objects.count(), kept_files("files")) == (1, before)


def test_an_upload_over_the_limit_is_refused_unread(admin, client_for):
    reply = client_for(admin).post(REGIONS, upload(), CONTENT_LENGTH=str(17 * 10**9))

    assert (reply.status_code, "16 GB at most" in reply.text) == (400, True)


@pytest.mark.parametrize(
    ("method", "path"),
    [
        ("get", "/regions/"),
        ("get", REGIONS),
        ("post", REGIONS),
        ("delete", REGIONS + "{}/"),
        ("put", REGIONS + "{}/extract/"),
    ],
)
def test_only_admins_manage_regions(ada, admin, client_for, region, method, path):
    by_ada, by_admin = (
        getattr(client_for(person), method)(path.format(region.pk), None if method == "get" else upload("other.osm"))
        for person in (ada, admin)
    )

    assert by_ada.status_code == 403
    assert by_admin.status_code < 300


@pytest.mark.parametrize(
    ("file_name", "url", "name"),
    [
        ("maps/new-zealand-latest.osm.pbf", "", "New Zealand"),
        ("", "https://example.test/eu/%C3%AEle_de_france-250101.osm.pbf?key=1", "Île De France"),
        ("", "https://example.test/", "Region"),
    ],
)
def test_a_region_is_named_after_its_file(file_name, url, name):
    assert name_from(file_name, url) == name


def test_tiles_are_for_those_signed_in_and_gain_detail_with_the_zoom(ada, client_for, client, region):
    [listed] = client_for(ada).get(reverse("api-street-map")).json()["regions"]
    far, near = (listed["tiles"].format(**tile_at((100, 20), z)) for z in (9, 14))

    packed = client_for(ada).get(near, headers={"Accept-Encoding": "gzip"})
    plain = client_for(ada).get(far, headers={"Accept": "application/vnd.mapbox-vector-tile"})

    assert all(layer in gzip.decompress(packed.content) for layer in (b"earth", b"roads", b"buildings"))
    assert b"Shore Road" in plain.content
    assert 'Säby, "by the sea"'.encode() in plain.content
    assert b"buildings" not in plain.content
    assert client.get(near).status_code == 401


@pytest.mark.parametrize("tile", [(14, 0, 0), (99, 1, 1), (7, 10**30, 0)])
def test_a_tile_outside_the_region_is_empty(ada, client_for, region, tile):
    assert client_for(ada).get(reverse("api-street-tile", args=[region.pk, *tile])).status_code == 204
