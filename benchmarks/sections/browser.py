"""A first visit to a page, with nothing in the browser's cache, until its last request is answered and drawn."""

import shutil
from collections.abc import Iterator
from statistics import median

from django.conf import settings
from playwright.sync_api import Browser, sync_playwright

from benchmarks.bench import Bench, say
from benchmarks.loading import Loaded
from benchmarks.routes import day_of
from benchmarks.tables import JUDGED, Table, at_most, count, duration

TURNS = 3
WATCH_LONG_TASKS = """
    performance.setResourceTimingBufferSize(10000);
    window.busyUntilMs = 0;
    new PerformanceObserver((tasks) => {
        for (const task of tasks.getEntries()) window.busyUntilMs = task.startTime + task.duration;
    }).observe({ type: "longtask" });
"""
# A page that is left open asks for progress now and then, which is no part of drawing it.
SECONDS_AND_BYTES = """() => {
    const requests = performance.getEntries().filter((one) => one.responseEnd && !one.name.includes("/progress/"));
    const doneMs = Math.max(window.busyUntilMs, ...requests.map((request) => request.responseEnd));
    return [doneMs / 1000, requests.reduce((bytes, request) => bytes + request.transferSize, 0)];
}"""


def measure(bench: Bench) -> Iterator[Table]:
    if not (chromium := shutil.which("chromium") or shutil.which("chromium-browser")):
        say("Skipping the browser, as there is no chromium on the PATH")
        return
    longest = {shape: histories[-1] for shape, histories in bench.histories().items()}
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=chromium, args=["--disable-gpu"])
        rows = [
            row for shape, history in longest.items() for row in compare(browser, bench.address.url, shape, history)
        ]
    yield Table("In Chromium", ["what", "", *JUDGED], rows, f"The median of {TURNS} first visits, at 1360 × 860.")


def compare(browser: Browser, url: str, shape: str, history: Loaded) -> list[list[str]]:
    days = [_visit(browser, url, f"/day/{day_of(history, turn)}/", history) for turn in range(TURNS)]
    wholes = [_visit(browser, url, "/history/", history) for _ in range(TURNS)]
    (day_s, _), (whole_s, whole_bytes) = (map(median, zip(*visits, strict=True)) for visits in (days, wholes))
    what, times = f"{shape}, {count(history.size)}", f"{duration(whole_s)} against {duration(day_s)}"
    return [
        [f"{what}: all of history against one day", times, *at_most(2, whole_s / day_s, "×")],
        [f"{what}: transferred", "scripts and base map included", *at_most(2, whole_bytes / 1e6, " MB")],
    ]


def _visit(browser: Browser, url: str, path: str, history: Loaded) -> tuple[float, float]:
    with browser.new_context(viewport={"width": 1360, "height": 860}) as context:
        context.add_cookies([{"name": settings.SESSION_COOKIE_NAME, "value": history.account.session, "url": url}])
        context.add_init_script(WATCH_LONG_TASKS)
        page = context.new_page()
        response = page.goto(url + path, wait_until="networkidle")
        page.wait_for_selector("#map:not([aria-busy=true])")
        if not (response and response.ok and page.locator("#map canvas").count()):
            raise AssertionError(f"{path} drew no map.")
        return page.evaluate(SECONDS_AND_BYTES)
