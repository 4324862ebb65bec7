import pytest

from simulation.map_host import map_host

KEEP_THE_MAP = """addEventListener("readystatechange", () => {
  if (window.L && !("theMap" in window)) L.Map.addInitHook(function () { window.theMap = this; });
  if (window.L) window.theMap ??= null;
}, true)"""


@pytest.fixture
def perth(shared):
    return shared / "data/tiles/perth.pmtiles"


@pytest.fixture
def host(perth, settings):
    with map_host(perth) as host:
        settings.MAP_SOURCE = host.url
        yield host


@pytest.fixture
def map_page_for(page_for):
    """As `page_for`, with the page's Leaflet map in `theMap`."""

    def open_page(*arguments, **options):
        page = page_for(*arguments, reduced_motion="reduce", **options)
        page.add_init_script(KEEP_THE_MAP)
        return page

    return open_page
