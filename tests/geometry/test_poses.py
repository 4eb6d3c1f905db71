import numpy as np
import pytest

from viewshift.geometry.arena import TABLETOP
from viewshift.geometry.camera import transform
from viewshift.geometry.grid import Grid
from viewshift.geometry.orbit import regions
from viewshift.geometry.pose import Pose


@pytest.mark.parametrize(
    ("pose", "position"),
    [
        (Pose(), (0.6586, 0, 1.6104)),
        (Pose(azimuth_deg=90), (0, 0.6586, 1.6104)),
        (Pose(elevation_deg=15), (0.4264, 0, 1.7532)),
        (Pose(distance_scale=2, pan_deg=10), (1.3172, 0, 2.4207)),
        (Pose(dx_m=0.15, dy_m=0.10), (0.5958, 0.15, 1.6881)),
        (Pose(theta_deg=25, phi_deg=0), (0.5762, -0.4778, 1.5438)),
        (Pose(theta_deg=25, phi_deg=90), (0.2760, 0, 1.9155)),
    ],
)
def test_positions_are_the_protocols(pose, position):
    assert pose.camera(TABLETOP).position == pytest.approx(position, abs=1e-4)


def test_an_orbit_keeps_its_aim_and_has_no_roll():
    for theta, phi in np.random.default_rng(0).uniform(0, [35, 360], (20, 2)):
        camera = Pose(theta_deg=theta, phi_deg=phi).camera(TABLETOP)
        assert transform(TABLETOP.pivot, camera.matrix(101)) == pytest.approx([50, 50])
        assert camera.axes[2, 0] == pytest.approx(0)
        assert camera.axes[:, 2] @ TABLETOP.camera.axes[:, 2] == pytest.approx(
            np.cos(np.radians(theta)), 1e-5
        )


def test_dz_moves_towards_the_scene():
    moved = Pose(dz_m=0.1).camera(TABLETOP).position
    assert np.linalg.norm(moved - TABLETOP.pivot) == pytest.approx(
        np.linalg.norm(TABLETOP.camera.position - TABLETOP.pivot) - 0.1
    )


def test_panning_left_and_tilting_up_move_the_scene_right_and_down():
    (u, _), (_, v) = (
        transform(TABLETOP.pivot, p.camera(TABLETOP).matrix(101))
        for p in (Pose(pan_deg=5), Pose(tilt_deg=5))
    )
    assert u > 55 and v > 55


def test_random_poses_keep_to_their_ranges_and_their_seed():
    def cells(**sample):
        ranges = [{"theta_deg": [5, 10], "phi_deg": [0, 360]}, {"dx_m": [-0.1, 0.1]}]
        return list(Grid(random={"count": 30, "ranges": ranges} | sample).cells.values())

    assert {(5 <= pose.theta_deg <= 10, 0 < abs(pose.dx_m) <= 0.1) for pose in cells()} == {
        (True, False),
        (False, True),
    }
    assert cells(count=10) == cells()[:10] != cells(count=10, seed=1)


def test_names_come_from_values():
    assert Pose(theta_deg=25 / 7, phi_deg=45).name == "theta3.5714_phi45"
    assert Pose(dx_m="-0.0", dy_m=0.05).name == "dx0_dy0.05"
    assert Pose(dz_m=0).name == "stock"


def test_the_translation_grid_has_1_seen_8_between_and_16_outside():
    test = Grid(axes={"dx_m": [-0.15, -0.075, 0, 0.075, 0.15], "dy_m": [-0.1, -0.05, 0, 0.05, 0.1]})
    training = Grid(axes={"dx_m": [-0.1, 0.1], "dy_m": [-0.075, 0.075]}, poses=[{}])
    found = regions(list(test.cells.values()), list(training.cells.values()), TABLETOP)
    assert [found.count(name) for name in ("seen", "between", "outside")] == [1, 8, 16]


def test_theta_zero_is_the_stock_camera_at_any_phi():
    assert regions([Pose(phi_deg=135), Pose(theta_deg=1)], [Pose()], TABLETOP) == [
        "seen",
        "outside",
    ]
