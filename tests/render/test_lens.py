"""Calibrated cameras: what `cv2.projectPoints` gives must be where things are drawn."""

import cv2
import mujoco
import numpy as np
import pytest
from scipy.spatial.transform import Rotation

import viewshift
from viewshift.render.choice import open_renderer
from viewshift.render.visuals import load_visuals
from viewshift.tasks.world import WorldState

WIDTH, HEIGHT, BOX = 424, 240, "cookies_1_main"
K = np.array([[290.0, 0, 221.3], [0, 305.0, 110.8], [0, 0, 1]])
D = np.array([-0.28, 0.09, 0.004, -0.006, -0.01])
LENS = {"intrinsics": K, "distortion": D, "width": WIDTH, "height": HEIGHT}
BASE = np.array([-0.66, 0, 0.912])


def rigid(position, turn):
    return np.block([[turn.as_matrix(), np.array(position)[:, None]], [0, 0, 0, 1]])


# Both are in OpenCV's axes.
IN_WORLD = rigid([0.55, 0.3, 1.5], Rotation.from_euler("ZXZ", [115, -133, 8], degrees=True))
ON_HAND = rigid([0.07, 0.01, -0.02], Rotation.from_euler("xyz", [4, -14, 93], degrees=True))


def written(pose, axes, frame, form):
    """Return a camera's `pose` as someone with that convention would give it."""
    own_axes = {"opencv": np.eye(3), "mujoco": np.diag([1, -1, -1])}
    own_axes["ros_link"] = np.array([[0, -1, 0], [0, 0, -1], [1, 0, 0]])
    turn = Rotation.from_matrix(pose[:3, :3] @ own_axes[axes])
    position = pose[:3, 3] - BASE * (frame == "base")
    forms = {
        "matrix": {"matrix": rigid(position, turn)},
        "inverse_matrix": {"inverse_matrix": np.linalg.inv(rigid(position, turn)).tolist()},
        "quat_xyzw": {"position": position, "quat_xyzw": turn.as_quat()},
        "quat_wxyz": {"position": position, "quat_wxyz": turn.as_quat(scalar_first=True)},
    }
    return forms[form] | {"camera_axes": axes, "frame": frame}


@pytest.fixture(scope="module")
def visuals(spatial):
    return load_visuals(spatial.source).model


def misses_px(env, renderer, camera, pose, visuals, lens=(K, D)):
    """Hold a box in front of the camera at `pose`, and return how far its outline is off."""
    sim, misses = env.sim, []
    place, data = sim.objects.place_of(BOX).start, mujoco.MjData(visuals)
    [geom] = np.flatnonzero(
        (visuals.geom_bodyid == visuals.body(BOX).id) & (visuals.geom_group == 1)
    )
    mesh = visuals.geom_dataid[geom]
    corners = visuals.mesh_vert[visuals.mesh_vertadr[mesh] :][: visuals.mesh_vertnum[mesh]]
    to_camera, number = np.linalg.inv(pose), env.segment_names.index("cookies_1")
    for spot in [0, -0.03, 0.25], [-0.135, -0.05, 0.27], [0.125, -0.045, 0.26]:
        data.qpos = sim.seen.qpos
        data.qpos[place : place + 3] = (pose @ [*spot, 1])[:3]
        mujoco.mj_kinematics(visuals, data)
        points = corners @ data.geom_xmat[geom].reshape(3, 3).T + data.geom_xpos[geom]
        turn = cv2.Rodrigues(to_camera[:3, :3])[0]
        expected = cv2.projectPoints(points, turn, to_camera[:3, 3], *lens)[0][:, 0]
        assert camera.project(points, renderer.size) == pytest.approx(expected, abs=0.3)
        world = WorldState(data.qpos.copy(), sim.fixtures.poses)
        data.qpos[place + 2] = -5
        frames = [renderer.render(w, camera) for w in (world, world._replace(qpos=data.qpos))]
        outline = np.array([expected.min(0), expected.max(0)])
        segment = np.argwhere(renderer.segmentation(world, camera) == number)[:, ::-1]
        misses.append(np.abs([segment.min(0) - 0.5, segment.max(0) + 0.5] - outline).max())
        # Colours blend at the edge, which widens the box on both sides, and leaves its middle.
        coloured = np.argwhere((frames[0] != frames[1]).any(axis=2))[:, ::-1]
        misses.append(np.abs((coloured.min(0) + coloured.max(0)) / 2 - outline.mean(0)).max())
    return misses


@pytest.fixture(scope="module")
def made():
    env = viewshift.make("libero_spatial/0", resolution=(HEIGHT, WIDTH))
    env.reset(seed=0)
    return env


@pytest.mark.parametrize("form", ["matrix", "inverse_matrix", "quat_xyzw", "quat_wxyz"])
@pytest.mark.parametrize("frame", ["world", "base"])
@pytest.mark.parametrize("axes", ["opencv", "mujoco", "ros_link"])
def test_each_convention_draws_a_point_where_opencv_projects_it(made, visuals, axes, frame, form):
    made.move_camera(written(IN_WORLD, axes, frame, form) | LENS)
    assert max(misses_px(made, made.sensors.renderer, made.camera, IN_WORLD, visuals)) < 1


def test_the_check_notices_a_lens_that_is_not_applied(made, visuals):
    made.move_camera(written(IN_WORLD, "opencv", "world", "matrix") | LENS | {"distortion": 0 * D})
    with pytest.raises(AssertionError):
        misses_px(made, made.sensors.renderer, made.camera, IN_WORLD, visuals)
    assert (
        max(misses_px(made, made.sensors.renderer, made.camera, IN_WORLD, visuals, (K, 0 * D))) < 1
    )


def test_opengl_takes_the_same_lens(made, visuals, spatial):
    made.move_camera(written(IN_WORLD, "opencv", "world", "matrix") | LENS)
    stock = open_renderer(*spatial, (HEIGHT, WIDTH), "stock")
    assert max(misses_px(made, stock, made.camera, IN_WORLD, visuals)) < 1
    stock.close()


def test_a_hand_eye_calibration_moves_the_wrist_camera(made, visuals):
    made.move_camera({"wrist": written(ON_HAND, "opencv", "hand", "matrix") | LENS})
    hand = made.sim.data.body("robot0_right_hand")
    pose = rigid(hand.xpos, Rotation.from_quat(hand.xquat, scalar_first=True)) @ ON_HAND
    assert max(misses_px(made, made.sensors.renderer, made.wrist_camera, pose, visuals)) < 1
    world = WorldState(made.sim.seen.qpos, made.sim.fixtures.poses)
    drawn = made.sensors.renderer.render(world, made.wrist_camera)
    assert np.array_equal(made.observe()["wrist_image"], drawn)


def test_another_size_is_the_calibrated_frame_scaled_and_cropped(made):
    camera = written(IN_WORLD, "opencv", "world", "matrix") | LENS
    made.move_camera(camera)
    square = viewshift.make("libero_spatial/0", resolution=HEIGHT // 2, camera=camera)
    middle = made.observe()["image"][:, (WIDTH - HEIGHT) // 2 :][:, :HEIGHT]
    expected = cv2.resize(middle, None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA).astype(int)
    image = square.reset(seed=0)[0]["image"]
    shifted = [np.roll(image, step, axis) for step in (1, -1) for axis in (0, 1)]
    errors = [np.abs(each - expected).mean() for each in (image, *shifted)]
    assert errors[0] < 2.5 and errors[0] < min(errors[1:]) / 1.5


def test_corners_that_no_ray_reaches_are_black():
    lens = {"intrinsics": K, "distortion": [0.1, 0, 0, 0, -0.45], "width": WIDTH, "height": HEIGHT}
    env = viewshift.make("libero_spatial/0", resolution=(HEIGHT, WIDTH), camera=lens, depth=True)
    seen = env.reset(seed=0)[0]
    black = seen["depth"] == 0
    assert black[-1, 0] and 0 < black.mean() < 0.1 and not seen["image"][black].any()
    assert not black[:, 60:-60].any()


def test_a_place_on_the_base_holds_in_every_room():
    camera = written(IN_WORLD, "opencv", "base", "matrix")
    for task in "libero_spatial/0", "libero_object/1":
        env = viewshift.make(task, cameras=(), camera=camera)
        from_base = env.camera.position - env.sim.data.body("robot0_base").xpos
        assert from_base == pytest.approx(IN_WORLD[:3, 3] - BASE, abs=2e-4)
