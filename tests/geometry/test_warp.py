import numpy as np
import pytest

from viewshift.geometry.camera import transform
from viewshift.geometry.warp import Warp

CORNERS = np.array([[-0.5, -0.5], [99.5, -0.5], [99.5, 99.5], [-0.5, 99.5]])


def warped(**amounts):
    return transform(CORNERS, Warp(**amounts).matrix(100))


def test_a_shift_does_not_resize():
    assert warped(shift=(0.2, -0.1)) - CORNERS == pytest.approx(np.tile([20, -10], (4, 1)))


def test_a_quarter_turn_moves_each_corner_to_the_next():
    assert warped(rotation_deg=90) == pytest.approx(np.roll(CORNERS, -1, axis=0))


def test_a_window_is_enlarged_to_the_frame():
    assert transform(np.array([7.0, 7.0]), Warp(window=0.85).matrix(100)) == pytest.approx(
        CORNERS[0]
    )


def test_shear_slides_opposite_edges():
    assert (warped(shear=(0.1, 0)) - CORNERS)[:, 0] == pytest.approx([-5, -5, 5, 5])


def test_keystone_changes_an_edge_by_its_share_of_the_side():
    top_left, top_right, bottom_right, bottom_left = warped(keystone=(0.1, 0))
    assert (bottom_left - top_left)[1] == pytest.approx(110, abs=1.5)
    assert (bottom_right - top_right)[1] == pytest.approx(90, abs=1.5)
