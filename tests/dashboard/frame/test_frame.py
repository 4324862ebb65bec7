import gzip
import json
import re

import pytest
from django.template.loader import render_to_string

from dashboard.frame.icons import SYMBOLS, icon_svg
from dashboard.frame.labels import CATEGORIES, MODES, REASONS, ROLES, Category, Mode, Reason


def luminance(colour):
    channels = [int(colour[at : at + 2], 16) / 255 for at in (0, 2, 4)]
    red, green, blue = (c / 12.92 if c <= 0.04045 else ((c + 0.055) / 1.055) ** 2.4 for c in channels)
    return 0.2126 * red + 0.7152 * green + 0.0722 * blue


@pytest.mark.parametrize("scheme", [0, 1], ids=["light", "dark"])
def test_every_ink_can_be_read_on_every_ground(settings, scheme):
    css = (settings.BASE_DIR / "static/css/tokens.css").read_text()
    light = {
        name: luminance(value) for name, value in re.findall(r"--([\w-]+): #(\w{6});", css.split("@media")[scheme])
    }

    for ink in {"ink", "muted", *re.findall(r"--tone: var\(--(\w+)\)", css)}:
        for ground in ("page", "surface", "sunken", "on-tone"):
            darker, lighter = sorted([light[ink], light[ground]])
            assert (lighter + 0.05) / (darker + 0.05) >= 4.5, (ink, ground)


def test_every_mode_category_and_reason_has_its_name_icon_and_colour(settings):
    css = (settings.BASE_DIR / "static/css/tokens.css").read_text()

    assert (set(MODES), set(CATEGORIES)) == (set(Mode), set(Category) - {Category.NONE})
    assert set(REASONS) == set(Reason) - {Reason.KEPT}
    for tone in MODES | CATEGORIES | ROLES:
        assert f".tone-{tone}" in css
        assert "<svg" in icon_svg(SYMBOLS[tone])


def test_only_an_admin_is_shown_the_servers_pages(ada, admin, client_for):
    assert "Monitoring" in client_for(admin).get("/corrections/").text
    assert "Monitoring" not in client_for(ada).get("/corrections/").text


def test_a_wrong_address_gets_a_page_with_a_way_back(ada, client_for):
    response = client_for(ada).get("/day/2026-02-30/")

    assert response.status_code == 404
    assert "Back to the map" in response.text


def test_the_fault_page_needs_no_request_and_no_database():
    assert "Something went wrong" in render_to_string("500.html")


def test_the_base_map_has_land_and_towns(ada, client_for):
    client = client_for(ada)

    land = json.loads(gzip.decompress(client.get("/base-map/countries-50m.json").content))
    towns = [town["name"] for town in client.get("/base-map/towns/5/16/11.json").json()]

    assert len(land["objects"]["countries"]["geometries"]) > 200
    assert {"Paris", "Milan"} <= set(towns[:3])
    assert client.get("/base-map/towns/5/32/11.json").status_code == 404
