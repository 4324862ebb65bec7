"""On a phone, no banner or bar hides the day."""

from datetime import timedelta

import pytest
from django.utils import timezone
from playwright.sync_api import expect

from accounts.models import Device, Pause, Person
from tests.conftest import PHONE
from tests.pages import check_page, press
from together import examples

SIZES = {"upright": PHONE, "sideways": {"width": 844, "height": 390}, "small-sideways": {"width": 667, "height": 375}}
BUSY_AND_FAILING = {"catching_up": True, "has_failed": True, "revision": 0}
HIDDEN_PINS = """[...document.querySelectorAll("#map .pin, #map .crowd")].filter((pin) => {
  const { x, y } = pin.getBoundingClientRect();
  const rim = [[x + 16, y + 2], [x + 16, y + 30], [x + 2, y + 16], [x + 30, y + 16]];
  return rim.some((spot) => !document.elementFromPoint(...spot)?.closest(".leaflet-marker-icon"));
}).length"""


@pytest.mark.parametrize("size", SIZES)
def test_every_banner_and_the_question_leave_the_day_in_view(ada, bo, errand_day, page_for, settings, size):
    long_ago = timezone.now() - timedelta(days=3)
    Person.objects.update(opted_in_at=long_ago)
    for name in ("Phone", "Tablet"):
        Device.objects.create(owner=ada, name=name, token_digest=name, last_report_at=long_ago)
    examples.share(examples.link(ada, bo), ada)
    settings.QUOTA_POINTS = 310
    page = page_for(ada, SIZES[size], has_touch=True, is_mobile=True)
    page.route("**/progress/", lambda route: route.fulfill(json=BUSY_AND_FAILING))
    page.goto(errand_day)
    notices = page.get_by_label("Notices", exact=True)
    expect(page.get_by_role("button", name="Get maps…")).to_be_visible()
    expect(notices.locator(".banner:visible")).to_have_count(6)
    check_page(page, f"phone-banners-{size}")

    assert notices.bounding_box()["height"] < 40
    expect(page.locator("#map .pin, #map .crowd").first).to_be_visible()
    assert page.evaluate(HIDDEN_PINS) == 0
    expect(page.locator(".entry.visit").first).to_be_in_viewport(ratio=1)

    press(page, "Read them in full")
    expect(notices.get_by_role("link", name="bo")).to_be_in_viewport(ratio=1)
    check_page(page, f"phone-banners-open-{size}")
    press(page, "Read them in full")
    press(page, "Get maps…")
    check_page(page, f"phone-question-{size}")
    press(page, "No, thanks")

    Pause.objects.create(owner=ada, start=timezone.now())
    page.reload()
    expect(notices).to_contain_text("Recording is paused.")
    assert notices.bounding_box()["height"] < 40
