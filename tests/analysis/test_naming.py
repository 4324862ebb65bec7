from types import SimpleNamespace

import pytest

from analysis.naming import namer_for
from roads.names import NearbyName

FAR_CAFE, NEAR_CAFE, STREET = (
    NearbyName("Café", "food", 90),
    NearbyName("Café", "food", 15),
    NearbyName("High Street", "", 90),
)


@pytest.mark.parametrize(
    ("names", "chosen"), [([NEAR_CAFE, STREET], "Café"), ([FAR_CAFE, STREET], "High Street"), ([FAR_CAFE], None)]
)
def test_a_venue_names_a_place_only_from_close_by(names, chosen):
    name = namer_for(SimpleNamespace(names_near=lambda *_: names))(0, 0, 20)

    assert (name and name.text) == chosen
