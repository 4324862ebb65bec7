"""One cast for every test: Ada owns the data, Bo may be linked to her, and the stranger and the admin get nothing."""

import os
import shutil
import uuid
from pathlib import Path

import pytest
from django.utils import timezone
from hypothesis import settings as hypothesis_settings
from playwright.sync_api import expect, sync_playwright
from rest_framework.test import APIClient

from accounts.models import Person

pytest_plugins = ["tests.workers"]

PASSWORD = "correct horse battery"
DESKTOP = {"width": 1360, "height": 860}
PHONE = {"width": 390, "height": 844}
# Playwright is quicker than any person, and would press a button before its script has loaded.
HIDDEN_UNTIL_SCRIPTS_RAN = """{
    const sheet = new CSSStyleSheet();
    sheet.replaceSync("html { visibility: hidden }");
    document.adoptedStyleSheets = [sheet];
    addEventListener("DOMContentLoaded", () => (document.adoptedStyleSheets = []));
}"""

expect.set_options(timeout=20_000)  # Only a failing test waits this long.
hypothesis_settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=30)
hypothesis_settings.load_profile("seeded")


def make_person(name, **fields):
    return Person.objects.create_user(name, password=PASSWORD, **{"opted_in_at": timezone.now(), **fields})


@pytest.fixture(autouse=True)
def _own_files_and_cache(settings, tmp_path):
    files = {**settings.STORAGES["default"], "OPTIONS": {"location": tmp_path / "files"}}
    settings.STORAGES = {**settings.STORAGES, "default": files}
    settings.CACHES = {"default": {**settings.CACHES["default"], "KEY_PREFIX": uuid.uuid4().hex}}


@pytest.fixture
def ada(db):
    return make_person("ada")


@pytest.fixture
def bo(db):
    return make_person("bo")


@pytest.fixture
def stranger(db):
    return make_person("stranger")


@pytest.fixture
def admin(db):
    return make_person("admin", is_staff=True)


@pytest.fixture
def client_for():
    def signed_in(person):
        client = APIClient()
        client.force_login(person)
        return client

    return signed_in


@pytest.fixture(scope="session")
def shared():
    """Real files and scorers that belong to other people, and so live beside the checkout."""
    folder = Path(__file__).resolve().parents[2] / "shared"
    if not (folder / "data").is_dir():
        pytest.skip("the sample files in ../shared/data are not here")
    return folder


@pytest.fixture(scope="session")
def browser():
    chromium = shutil.which("chromium") or shutil.which("chromium-browser")
    if chromium is None:
        pytest.skip("no chromium on PATH")
    # Playwright keeps an event loop running in this thread, which Django would take for async code.
    os.environ["DJANGO_ALLOW_ASYNC_UNSAFE"] = "true"
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium, args=["--disable-gpu"])


@pytest.fixture
def page_for(browser, live_server, client_for):
    """Open a browser as someone. The test fails on a console error or a request to another host."""
    contexts, faults = [], []

    def stay_on_this_host(route):
        faults.append(f"request to another host: {route.request.url}")
        route.abort()

    def open_page(person=None, viewport=DESKTOP, **options):
        context = browser.new_context(
            base_url=live_server.url, viewport=viewport, locale="en-GB", timezone_id="UTC", **options
        )
        contexts.append(context)
        context.add_init_script(HIDDEN_UNTIL_SCRIPTS_RAN)
        context.route(lambda url: not url.startswith(live_server.url), stay_on_this_host)
        if person:
            cookies = client_for(person).cookies.values()
            context.add_cookies([{"name": c.key, "value": c.value, "url": live_server.url} for c in cookies])
        page = context.new_page()
        page.faults = faults  # A test that expects a refusal checks it, then clears this.
        page.on("console", lambda message: message.type == "error" and faults.append(message.text))
        page.on("pageerror", lambda error: faults.append(str(error)))
        return page

    yield open_page
    for context in contexts:
        context.close()
    assert faults == []
