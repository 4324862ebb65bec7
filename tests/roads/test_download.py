from contextlib import closing
from io import BytesIO
from ipaddress import ip_address

import pytest
from urllib3 import HTTPResponse

from roads import capacity, download
from roads.extracts import UnusableExtract

OSM = b'<osm version="0.6"></osm>'


@pytest.fixture
def fetch(tmp_path):
    def fetched(url):
        download.download(url, tmp_path / "extract", report=float)
        return (tmp_path / "extract").read_bytes()

    return fetched


@pytest.fixture
def pretend_network(monkeypatch):
    """Made-up hosts that open no socket. `redirects` maps a host to where it leads; `asked` lists those contacted."""
    hosts = {"public.test": "1.2.3.4", "mirror.test": "1.2.3.5", "nas.test": "192.168.1.9", "link.test": "fe80::9"}

    def get(url, addresses, headers):
        get.asked.append(url.host)
        location = get.redirects.get(url.host)
        headers = {"Location": location} if location else {}
        return closing(HTTPResponse(BytesIO(OSM), headers, 302 if location else 200, preload_content=False))

    get.asked, get.redirects = [], {}
    monkeypatch.setattr(download, "_addresses", lambda url: [ip_address(hosts[url.host])])
    monkeypatch.setattr(download, "_get", get)
    return get


def test_a_server_at_home_may_redirect_within_itself(web_server, fetch):
    web_server.replies |= {"/latest": (302, {"Location": "dated?v=1"}, b""), "/dated?v=1": (200, {}, OSM)}

    assert fetch(f"{web_server.url}/latest") == OSM


def test_a_redirect_to_a_public_mirror_is_followed(pretend_network, fetch):
    pretend_network.redirects["public.test"] = "https://mirror.test/a"

    assert fetch("https://public.test/a") == OSM
    assert pretend_network.asked == ["public.test", "mirror.test"]


@pytest.mark.parametrize(
    ("start", "location", "cause"),
    [
        ("public.test", "https://nas.test/", "internal address"),
        ("nas.test", "https://nas.test:5432/", "internal address"),
        ("public.test", "http://mirror.test/", "unencrypted"),
        ("public.test", "file:///extract.osm", "http:// or https://"),
    ],
)
def test_an_unsafe_redirect_is_not_followed(pretend_network, fetch, start, location, cause):
    pretend_network.redirects[start] = location

    with pytest.raises(UnusableExtract, match=cause):
        fetch(f"https://{start}/")

    assert pretend_network.asked == [start]


def test_a_link_local_address_is_never_contacted(pretend_network, fetch):
    with pytest.raises(UnusableExtract, match="internal address"):
        fetch("http://link.test/")

    assert pretend_network.asked == []


@pytest.mark.parametrize(
    ("reply", "cause"),
    [
        ((404, {}, b""), "status 404"),
        ((302, {"Location": "/a"}, b""), "redirected too often"),
        ((302, {"Location": "http://[broken"}, b""), "http:// or https://"),
        ((200, {}, b"<html>Sign in</html>"), "not an OpenStreetMap extract"),
        ((200, {"Content-Length": 900}, OSM), "broke off"),
        ((200, {"Content-Length": 1001}, OSM.ljust(1001)), "GB at most"),
        ((200, {}, OSM.ljust(1001)), "GB at most"),
    ],
)
def test_a_failed_download_names_its_cause(web_server, fetch, monkeypatch, reply, cause):
    monkeypatch.setattr(download, "MAX_EXTRACT_BYTES", 1000)
    web_server.replies["/a"] = reply

    with pytest.raises(UnusableExtract, match=cause):
        fetch(f"{web_server.url}/a")


def test_a_server_that_does_not_speak_https_is_refused(web_server, fetch):
    with pytest.raises(UnusableExtract, match="secure connection"):
        fetch(web_server.url.replace("http", "https"))


def test_what_will_not_fit_is_refused_by_its_announced_size(web_server, fetch, monkeypatch):
    monkeypatch.setattr(capacity, "free_memory_bytes", lambda: 10**9)
    web_server.replies["/a"] = (200, {"Content-Length": 10**10}, b"OSMHeader".ljust(download.CHUNK_BYTES))

    with pytest.raises(UnusableExtract, match="of memory"):
        fetch(f"{web_server.url}/a")
