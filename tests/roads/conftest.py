import shutil
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from roads import installing, layout
from roads.atlas import Atlas
from roads.build import build_region
from tests.roads.town import town
from tests.workers import in_this_thread


@pytest.fixture(autouse=True)
def _own_cache_folder(settings, tmp_path):
    settings.CACHE_DIR = tmp_path / "cache"


@pytest.fixture(scope="session")
def extract(tmp_path_factory):
    path = tmp_path_factory.mktemp("extract") / "seaside-town-latest.osm"
    path.write_bytes(town().xml())
    return path


@pytest.fixture(scope="session")
def built(extract, tmp_path_factory):
    folder = tmp_path_factory.mktemp("region")
    build_region(extract, folder)
    return folder


@pytest.fixture(scope="session")
def atlas(built):
    return Atlas([built])


@pytest.fixture
def quick_builds(monkeypatch, built):
    """Have every build copy the town's files. Callables added to the list run in the middle of the next one."""
    meanwhile = []

    def build(extract, folder, report):
        report("graph", 0.2)
        while meanwhile:
            meanwhile.pop()()
        report("map", 0.5)
        for file in layout.FILES:
            shutil.copy(built / file, folder)

    monkeypatch.setattr(installing, "build_in_child_process", build)
    monkeypatch.setattr(installing, "in_thread", in_this_thread)
    return meanwhile


@pytest.fixture
def region(db, quick_builds, extract):
    return installing.install_extract(extract, "Seaside")


@pytest.fixture
def kept_files(tmp_path):
    """Lists the names of the files in storage ("files") or in the cache folder ("cache")."""
    return lambda where: sorted(path.name for path in (tmp_path / where).rglob("*") if path.is_file())


@pytest.fixture
def web_server():
    """A server on this machine. Its `replies` map a path to a status, headers and a body."""

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            server.asked.append(self.path)
            status, headers, body = server.replies.get(self.path, (404, {}, b""))
            self.send_response_only(status)
            for header in headers.items():
                self.send_header(*header)
            self.end_headers()
            self.wfile.write(body)

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.replies, server.asked, server.url = {}, [], f"http://127.0.0.1:{server.server_port}"
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        yield server
        server.shutdown()
