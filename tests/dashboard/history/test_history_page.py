from playwright.sync_api import expect

from tests.dashboard.rows import add_place, add_trip, add_visit
from tests.pages import HOSTILE_NAME, at_both_sizes, check_page

IS_PAINTED = """() => [...document.querySelectorAll(".history-tiles canvas")].some(
  (canvas) => canvas.getContext("2d").getImageData(0, 0, canvas.width, canvas.height).data.some(Boolean))"""


@at_both_sizes
def test_the_map_is_painted_and_a_click_lists_the_times_there(ada, page_for, viewport):
    add_visit(ada, "2026-03-01T10:00", "2026-03-01T12:00", place=add_place(ada, HOSTILE_NAME, 47.15))
    add_trip(ada, "2026-03-01T12:00", "2026-03-01T13:00")
    page = page_for(ada, viewport)
    page.goto("/history/?from=2026-03-01")
    expect(page.locator("#map")).to_have_attribute("aria-busy", "false")
    assert page.evaluate(IS_PAINTED)
    check_page(page, "history")

    for layer in ("Time spent", "Walk"):
        page.get_by_label(layer).uncheck()
    assert not page.evaluate(IS_PAINTED)

    page.locator("#map").click()
    expect(page.get_by_role("link", name=HOSTILE_NAME)).to_be_visible()
    expect(page.get_by_role("heading", name="The latest trips through here")).to_be_attached()
    assert "from=2026-03-01&lat=47.1" in page.url
    check_page(page, "history-spot")

    page.go_back()
    expect(page.get_by_label("Walk")).not_to_be_checked()
