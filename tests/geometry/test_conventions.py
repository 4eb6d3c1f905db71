import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from spatial import BOWL, PLATE
from viewshift.geometry.arena import TABLETOP
from viewshift.geometry.orbit import orbit, regions
from viewshift.geometry.pose import PLACEMENT, Pose
from viewshift.geometry.workspace import share_in_view
from viewshift.geometry.written import written_pose
from viewshift.render.choice import open_renderer
from viewshift.tasks.world import WorldState

CAMERAS = [Pose(theta_deg=t, phi_deg=p).camera(TABLETOP) for t, p in [(0, 0), (20, 30), (25, 200)]]


def values(position, axes, scalar_first=True):
    return np.array([*position, *Rotation.from_matrix(axes).as_quat(scalar_first=scalar_first)])


@pytest.mark.parametrize("camera", CAMERAS)
@pytest.mark.parametrize(
    ("write", "named"),
    [
        (lambda c: values(c.position, c.axes * [1, -1, -1]), r"OpenCV's axes \(.*\)\."),
        (lambda c: values(c.position, c.axes, False), r"in the order x, y, z, w\."),
        (lambda c: values(c.position, c.axes * [1, -1, -1], False), "OpenCV.* and the order"),
        (lambda c: values(c.position, c.axes[:, [2, 0, 1]] * [-1, -1, 1]), "ROS"),
        (lambda c: values(c.extrinsics()[:, 3], c.extrinsics()[:, :3]), "OpenCV.*world to the"),
        (lambda c: values(c.position - [-0.66, 0, 0.912], c.axes), "in the frame of the robot"),
    ],
    ids=["opencv", "xyzw", "both", "ros", "extrinsics", "base"],
)
def test_another_convention_is_refused_by_name(camera, write, named):
    with pytest.raises(ValueError, match=f"the workspace. It would if .*{named}"):
        written_pose(dict(zip(PLACEMENT, write(camera), strict=True)), TABLETOP)


def test_the_workspace_is_in_view_when_the_bowl_or_the_plate_is_drawn(sim, spatial):
    renderer, gone = open_renderer(*spatial, 48), sim.rest_qpos.copy()
    for body in BOWL, PLATE:
        gone[sim.objects.place_of(body).stop] = -5
    behind_a_wall = Pose(theta_deg=30, phi_deg=270, distance_scale=4)
    poses = Pose(), Pose(dx_m=0.4), Pose(distance_scale=2), Pose(pan_deg=60), behind_a_wall
    drawn = [
        (
            renderer.render(WorldState(sim.rest_qpos), p.camera(TABLETOP))
            != renderer.render(WorldState(gone), p.camera(TABLETOP))
        ).any()
        for p in poses
    ]
    assert (
        [share_in_view(p.camera(TABLETOP), TABLETOP) > 0 for p in poses]
        == drawn
        == [True] * 3 + [False] * 2
    )


def test_a_camera_is_the_same_however_it_is_written():
    trained = [Pose(theta_deg=theta, phi_deg=phi) for theta in (0, 20) for phi in (0, 90, 180)]
    poses = [Pose(theta_deg=theta, phi_deg=90) for theta in (20, 10, 40)] + [Pose(dx_m=0.1)]
    placed = [Pose.of(pose.camera(TABLETOP), TABLETOP) for pose in poses]
    expected = ["seen", "between", "outside", "outside"]
    assert regions(poses, trained, TABLETOP) == regions(placed, trained, TABLETOP) == expected
    assert (
        regions(poses, [Pose.of(pose.camera(TABLETOP), TABLETOP) for pose in trained], TABLETOP)
        == expected
    )
    np.testing.assert_allclose(
        *([orbit(pose, TABLETOP) for pose in side] for side in (placed, poses)), atol=2e-4
    )
