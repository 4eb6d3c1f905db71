import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from scipy.spatial.transform import Rotation

import viewshift
from viewshift.geometry.arena import TABLETOP
from viewshift.geometry.pose import Pose
from viewshift.render.choice import open_renderer
from viewshift.tasks.world import WorldState

POSES = [
    Pose(),
    Pose(theta_deg=25, phi_deg=135),
    Pose(dx_m=0.15, dy_m=-0.1, dz_m=0.1),
    Pose(azimuth_deg=30, elevation_deg=15, distance_scale=1.4, pan_deg=5, tilt_deg=-5),
]


def difference(first, second):
    return np.abs(first.astype(float) - second).mean()


def test_both_renderers_give_liberos_frames(stock_task, spatial, demos):
    qpos, side = demos[0].qpos[50], 224
    env = stock_task.make_env(side, hard_reset=False)
    stock_task.reset(env, np.concatenate([[0], qpos, np.zeros(env.sim.model.nv)]))
    agentview, expected = env.sim.model._model.camera("agentview"), []
    for pose in POSES:
        # The first frame is from LIBERO's own camera, untouched.
        if pose != Pose():
            agentview.pos = pose.camera(TABLETOP).position
            agentview.quat = Rotation.from_matrix(pose.camera(TABLETOP).axes).as_quat(
                scalar_first=True
            )
        env.sim.forward()
        expected.append(env.sim.render(side, side, camera_name="agentview")[::-1])
    env.close()
    for detail, limit in ("stock", 0.1), ("fast", 1):
        renderer = open_renderer(*spatial, side, detail)
        for pose, frame in zip(POSES, expected, strict=True):
            assert (
                difference(renderer.render(WorldState(qpos), pose.camera(TABLETOP)), frame) < limit
            )
    assert difference(*expected[:2]) > 10


def test_a_missing_gl_library_names_the_package():
    # This leaves the EGL loader without any driver.
    env = os.environ | {"MUJOCO_GL": "", "__EGL_VENDOR_LIBRARY_FILENAMES": os.devnull}
    code = "import viewshift; viewshift.make('libero_goal/3', detail='stock').reset()"
    done = subprocess.run([sys.executable, "-c", code], env=env, capture_output=True, text=True)
    assert "apt-get install libegl1" in done.stderr


def test_opengl_is_refused_to_a_second_thread():
    seen = viewshift.make("libero_goal/3", resolution=32, detail="stock").reset(seed=0)[0]
    assert seen["image"].any()
    with pytest.raises(viewshift.ViewshiftError, match="thread"):
        ThreadPoolExecutor(1).submit(seen.get, "wrist_image").result()
