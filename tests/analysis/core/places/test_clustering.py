import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from analysis.core.places.clustering import (
    NO_CLUSTER,
    adaptive_radius,
    centres_of,
    leader,
    mean_shift,
)
from base.pieces import finish

RADIUS_M = 100.0


def on_a_plane(*east_north_m):
    return np.array([(east, north, 0.0) for east, north in east_north_m])


P1, P2, P3 = (0, 0), (RADIUS_M, 0), (2 * RADIUS_M, 0)
SQUARE = on_a_plane((RADIUS_M, 0), (0, RADIUS_M), (-RADIUS_M, 0), (0, -RADIUS_M))


def test_leader_depends_on_the_order_of_three_points_on_a_line():
    assert leader(on_a_plane(P1, P2, P3), RADIUS_M).tolist() == [0, 0, 1]
    assert leader(on_a_plane(P2, P1, P3), RADIUS_M).tolist() == [0, 0, 0]


@pytest.mark.parametrize("order", [(P1, P2, P3), (P2, P1, P3), (P3, P1, P2)])
def test_mean_shift_makes_one_cluster_of_the_line_in_any_order(order):
    assert mean_shift(on_a_plane(*order), np.full(3, 10), RADIUS_M).labels.tolist() == [0, 0, 0]


def test_the_square_is_four_clusters_to_leader_and_one_to_mean_shift():
    shifted = mean_shift(SQUARE, np.full(4, 10), RADIUS_M)

    assert leader(SQUARE, RADIUS_M).tolist() == [0, 1, 2, 3]
    assert shifted.labels.tolist() == [0, 0, 0, 0]
    assert centres_of(SQUARE, np.ones(4), shifted.labels)[0] == pytest.approx([0, 0, 0])


def test_mean_shift_gravitates_to_the_accurate_point_and_leaves_the_rest_to_leader():
    shifted = mean_shift(on_a_plane((0, 0), (70, 0), (140, 0)), np.array([5, 1000, 1000]), RADIUS_M)

    assert shifted.labels.tolist() == [0, 0, 1]
    assert shifted.left_to_leader == 1


def test_mean_shift_falls_back_to_leader_if_it_does_not_settle():
    shifted = mean_shift(SQUARE, np.full(4, 10), RADIUS_M, max_iterations=1)

    assert shifted.labels.tolist() == [0, 1, 2, 3]
    assert shifted.left_to_leader == 4


@given(st.lists(st.tuples(st.integers(-400, 400), st.integers(-400, 400)), max_size=40, min_size=1))
def test_leader_agrees_with_the_papers_pseudocode(spots):
    leaders, expected = [], []
    for spot in spots:
        near = [index for index, other in enumerate(leaders) if np.hypot(*np.subtract(spot, other)) <= RADIUS_M]
        expected.append(near[0] if near else len(leaders))
        leaders += [] if near else [spot]

    assert leader(on_a_plane(*spots), RADIUS_M).tolist() == expected


class TestAdaptiveRadius:
    def labels(self, accuracy_m, *spots):
        return finish(
            adaptive_radius(on_a_plane(*spots), np.full(len(spots), accuracy_m), np.ones(len(spots)))
        ).tolist()

    def test_two_gps_points_are_a_place_but_it_takes_four_from_cell_towers(self):
        assert self.labels(10, (0, 0), (10, 0)) == [0, 0]
        assert self.labels(1000, (0, 0), (200, 0), (0, 200)) == [NO_CLUSTER] * 3
        assert self.labels(1000, (0, 0), (200, 0), (0, 200), (200, 200)) == [0] * 4

    def test_well_located_neighbours_stay_apart(self):
        assert self.labels(10, (0, 0), (5, 0), (120, 0), (125, 0)) == [0, 0, 1, 1]

    def test_single_stops_along_a_street_do_not_add_up_to_a_place(self):
        assert self.labels(10, (0, 0), (150, 0), (300, 0), (450, 0)) == [NO_CLUSTER] * 4

    def test_a_vague_cluster_merges_into_the_accurate_one_that_it_overlaps(self):
        spots = on_a_plane((0, 0), (5, 0), (300, 0), (320, 50), (250, 0), (280, 90))
        accuracy_m = np.array([10, 10, 900, 900, 900, 900])

        assert finish(adaptive_radius(spots, accuracy_m, np.ones(6))).tolist() == [0] * 6


def test_points_that_settled_keep_their_cluster_when_others_do_not():
    settled = on_a_plane((5000, 0), (5002, 0))

    shifted = mean_shift(np.vstack([SQUARE, settled]), np.full(6, 10), RADIUS_M, max_iterations=1)

    assert shifted.left_to_leader == 4
