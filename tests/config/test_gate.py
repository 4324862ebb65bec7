"""The real web server, with clients that are slow, gone or greedy."""

import asyncio
import http.client
import json
import os
import signal
import subprocess
import threading
from contextlib import ExitStack, closing

import pytest
from django.db import connection, transaction

from accounts.credentials import create_api_token
from accounts.devices import add_phone
from config.web import bodies, gate, threads
from ingest.admission import lock_history
from ingest.models import Import, Point
from launcher import programs
from launcher.address import Address
from tests.launcher.conftest import free_port
from tests.workers import SETTINGS, wait_until

POINT = json.dumps({"_type": "location", "lat": 48.1, "lon": 1.5, "tst": 1774300000}).encode()
FORM = "multipart/form-data; boundary=edge"
FILE_START = b'--edge\r\nContent-Disposition: form-data; name="file"; filename="a.csv"\r\n\r\n'
FILE_END = b"\r\n--edge--\r\n"


class Server:
    def __init__(self, address, stack):
        self.address, self.stack = address, stack

    def start(self, method, path, token=None, body=None, **headers):
        """Send a request, or the first part of one, without waiting for the reply."""
        client = http.client.HTTPConnection(self.address.ip, self.address.port, timeout=20)
        self.stack.enter_context(closing(client))
        headers = {name.replace("_", "-"): value for name, value in headers.items()}
        client.request(method, path, body, headers | ({"Authorization": f"Bearer {token}"} if token else {}))
        return client

    def ask(self, *args, **kwargs):
        return self.start(*args, **kwargs).getresponse()

    def start_upload(self, token, length=10**7):
        return self.start("POST", "/api/v1/imports/", token, FILE_START, content_type=FORM, content_length=length)

    def state(self, token):
        with closing(self.start("GET", "/state", token)) as client:
            return json.load(client.getresponse())


@pytest.fixture
def serve(transactional_db, settings, tmp_path):
    def started(stalled_after_s=600):
        storage = {**settings.STORAGES["default"], "OPTIONS": {"location": str(tmp_path / "files")}}
        own = SETTINGS.format(database=connection.settings_dict["NAME"], storage=storage, prefix=tmp_path.name)
        (tmp_path / "web_settings.py").write_text(f"{own}ROOT_URLCONF = 'tests.config.web_routes'")
        environment = os.environ | {
            "DJANGO_SETTINGS_MODULE": "web_settings",
            "PYTHONPATH": os.pathsep.join([str(tmp_path), str(settings.BASE_DIR)]),
            "SOJOURN_STALLED_SECONDS": str(stalled_after_s),
        }
        address = Address("127.0.0.1", free_port())
        process = stack.enter_context(subprocess.Popen(programs.web(address), env=environment, start_new_session=True))
        stack.callback(os.killpg, process.pid, signal.SIGKILL)
        wait_until(address.is_healthy, every_s=0.1)
        return Server(address, stack)

    with ExitStack() as stack:
        yield started


def api_token(person):
    return create_api_token(person, "Script")[1]


def phone_token(person):
    return add_phone(person, "Phone")[1]


def test_a_request_that_meets_a_long_deletion_is_refused_in_the_end(serve, ada):
    server, token = serve(), api_token(ada)

    with transaction.atomic():
        lock_history(ada.pk)
        reply = server.ask("PUT", "/api/v1/consent/", token, '{"history": false}', content_type="application/json")

    assert reply.status == 503
    assert "still working" in json.load(reply)["detail"]


def test_headers_that_cannot_be_read_are_refused(serve, ada):
    server, token = serve(), api_token(ada)

    for charset in ("charset=hex", "charset=undefined", "charset*=bogus''%41"):
        reply = server.ask("PUT", "/api/v1/consent/?a=b", token, "{}", content_type=f"application/json; {charset}")
        assert (reply.status, list(json.load(reply))) == (400, ["detail"]), charset
    assert server.ask("GET", "/accounts/login/", cookie=r'sojourn_session="aaaaaaaa\000"').status == 400
    assert server.ask("GET", "/api/v1/summary/", token, content_type="text/plain; charset=latin-1").status == 200


def test_half_sent_requests_of_every_kind_hold_up_nobody(serve, ada, bo):
    server, adas_phone, adas_script = serve(), phone_token(ada), api_token(ada)
    for _ in range(40):
        server.start("POST", "/ingest/owntracks", adas_phone, POINT[:9], content_length=len(POINT))
        server.start("PUT", "/api/v1/home/", adas_script, b"{", content_length=20, content_type="application/json")
        server.start("POST", "/accounts/login/", None, b"login=", content_length=20)
        server.start_upload(adas_script)
    content = os.urandom(3_000_000)

    assert server.ask("GET", "/healthz").status == 200
    assert server.ask("GET", "/accounts/login/").status == 200
    assert server.ask("GET", "/api/v1/summary/", adas_script).status == 200
    assert server.ask("POST", "/ingest/owntracks", adas_phone, iter([POINT[:9], POINT[9:]])).status == 200
    upload = server.ask("POST", "/api/v1/imports/", api_token(bo), FILE_START + content + FILE_END, content_type=FORM)
    assert upload.status == 201
    assert (Point.objects.count(), Import.objects.get().upload.read()) == (1, content)


def test_a_stalled_body_gets_the_reply_that_makes_its_sender_try_again(serve, ada):
    server, script = serve(stalled_after_s=1), api_token(ada)

    phone = server.start("POST", "/ingest/owntracks", phone_token(ada), POINT, content_length=len(POINT) + 1)
    call = server.start("PUT", "/api/v1/home/", script, b"{", content_length=20, content_type="application/json")
    upload = server.start_upload(script)

    until_hung_up = [client.sock.makefile("rb").read() for client in (phone, call, upload)]
    assert [reply.split()[1] for reply in until_hung_up] == [b"503", b"408", b"408"]
    assert (Point.objects.count(), Import.objects.count()) == (0, 0)


def test_an_upload_is_refused_by_its_headers(serve, ada, bo):
    server = serve()
    bo.opted_in_at = None
    bo.save()

    assert server.start_upload(None).getresponse().status == 401
    assert server.start_upload(api_token(bo)).getresponse().status == 403
    assert server.start_upload(api_token(ada), length=10**12).getresponse().status == 413


def test_an_account_gets_only_its_share_of_threads_however_many_tokens_and_logins_it_has(serve, ada, bo, client_for):
    server, bos_script = serve(), api_token(bo)
    cookies = [client_for(ada).cookies.output(attrs=[], header="") for _ in range(10)]
    held = [server.start("GET", "/hold", api_token(ada)) for _ in range(10)]
    held += [server.start("GET", "/hold", cookie=cookie) for cookie in cookies]

    wait_until(lambda: server.state(bos_script)["held"] >= gate.PAGES.per_caller)
    assert server.ask("POST", "/ingest/owntracks", phone_token(ada), POINT).status == 200
    assert json.load(server.ask("POST", "/state", bos_script))["held"] == gate.PAGES.per_caller
    assert [json.load(client.getresponse()) for client in held] == [{"released": True}] * 20


def test_unread_downloads_hold_no_thread_and_end_with_their_clients(serve, ada):
    server, script = serve(), api_token(ada)
    unread = [server.start("GET", "/download?chunks=100000", script) for _ in range(20)]

    wait_until(lambda: server.state(script)["downloads"] == gate.DOWNLOADS.per_caller)
    for client in unread:
        client.close()

    assert len(server.ask("GET", "/download?chunks=50", script).read()) == 50 * 2**16
    wait_until(lambda: server.state(script)["downloads"] == 0)
    with pytest.raises(http.client.IncompleteRead):
        server.ask("GET", "/download?chunks=50&fails", script).read()


def test_requests_one_after_another_share_a_connection_to_the_database(serve, ada):
    server, script = serve(), api_token(ada)

    assert len({server.state(script)["database_pid"] for _ in range(10)}) == 1


def run(coroutine):
    """In a thread, since Playwright may be keeping an event loop in this one."""
    outcome = []
    (thread := threading.Thread(target=lambda: outcome.append(asyncio.run(coroutine)))).start()
    thread.join()
    return outcome[0]


@pytest.mark.parametrize(("chunk_bytes", "is_cut_off"), [(1, True), (bodies.SLOWEST_BYTES_PER_S, False)])
def test_a_trickle_times_out_and_a_slow_line_does_not(settings, monkeypatch, chunk_bytes, is_cut_off):
    settings.STALLED_AFTER_S, clock = 30, iter(range(1000))
    monkeypatch.setattr(bodies, "monotonic", lambda: next(clock))  # Each chunk takes a second.

    async def receive():
        await asyncio.sleep(0.001)
        return {"type": "http.request", "body": b"x" * chunk_bytes, "more_body": True}

    async def failure():
        with closing(bodies.Body(receive, 100 * chunk_bytes)) as body:
            await body.gather(10**6)
            return body.failure

    assert isinstance(run(failure()), TimeoutError) == is_cut_off


def test_an_idle_thread_ends(monkeypatch):
    monkeypatch.setattr(threads, "IDLE_THREAD_S", 0.01)

    thread = run(threads.Lane(in_all=1, per_caller=1).run(None, threading.current_thread))
    thread.join(20)

    assert not thread.is_alive()
