"""Checks that every browser test can use."""

import os
from pathlib import Path

import pytest
from django.conf import settings
from playwright.sync_api import expect

from tests.conftest import DESKTOP, PHONE

HOSTILE_NAME = "<img src=x onerror=alert(1)>"
TRANSITIONS_END = """Promise.allSettled(
    document.getAnimations().filter((one) => one instanceof CSSTransition).map((one) => one.finished)
).then(() => null)"""

at_both_sizes = pytest.mark.parametrize("viewport", [DESKTOP, PHONE], ids=["desktop", "phone"])


def check_page(page, name=None):
    """Fail on a serious axe-core finding or on sideways scrolling. With SCREENSHOTS=folder, also save a picture."""
    page.evaluate(TRANSITIONS_END)  # A popup that is still fading in has too little contrast.
    if name and (folder := os.environ.get("SCREENSHOTS")):
        page.screenshot(path=Path(folder) / f"{name}-{page.viewport_size['width']}.png", full_page=True)
    if not page.evaluate("'axe' in window"):
        # Evaluated, as the Content-Security-Policy would refuse a script tag.
        page.evaluate((settings.NODE_MODULES / "axe-core/axe.min.js").read_text())
    violations = page.evaluate("axe.run({resultTypes: ['violations'], preload: false}).then(r => r.violations)")
    serious = [
        f"{violation['id']}: {node['html']} {node['failureSummary']}"
        for violation in violations
        if violation["impact"] in ("serious", "critical")
        for node in violation["nodes"]
    ]
    assert not serious, "\n".join(serious)
    assert page.evaluate("document.documentElement.scrollWidth <= innerWidth"), "the page scrolls sideways"


def press(page, name):
    page.get_by_role("button", name=name, exact=True).click()


def undo(page):
    """Undo the correction that the toast is about."""
    press(page, "Undo")
    expect(page.get_by_text("Undone.")).to_be_visible()
