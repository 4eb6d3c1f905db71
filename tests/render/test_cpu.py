"""viewshift's renderer against MuJoCo's. benchmarks/all_tasks.py does this for all 130 tasks."""

import os
import subprocess
import sys
from dataclasses import replace

import numpy as np
import pytest
from scipy.spatial.transform import Rotation

import pixels
from spatial import BOWL
from viewshift import Camera, TaskId
from viewshift.geometry.arena import TABLETOP
from viewshift.geometry.camera import look_at
from viewshift.geometry.lens import Lens
from viewshift.render.choice import open_renderer
from viewshift.render.cpu.frames import CpuRenderer
from viewshift.render.stock import StockRenderer
from viewshift.render.visuals import load_visuals
from viewshift.tasks.assets import asset_folder
from viewshift.tasks.cache import compiled
from viewshift.tasks.world import WorldState


def assert_alike(found):
    assert all(found[name] < limit for name, limit in pixels.LIMITS.items()), found


def error(first, second):
    return np.abs(first.astype(int) - second).mean(axis=2)


@pytest.fixture(scope="module")
def pair(spatial):
    return [open_renderer(*spatial, 128, detail) for detail in ("fast", "stock")]


@pytest.fixture(scope="module")
def rest(spatial):
    return WorldState(spatial.physics.rest_qpos)


# The first has the mirror, the burner, drawers and glass, and the last the microwave.
@pytest.mark.parametrize(
    "task", ["libero_goal/3", "libero_object/1", "libero_10/0", "libero_10/5", "libero_10/9"]
)
def test_a_task_of_each_room(task):
    assert_alike(pixels.worst_differences(TaskId.parse(task), [112, 300]))


def test_glass_that_overlaps_itself_and_lies_in_the_wood():
    task = TaskId.parse("libero_goal/2")
    pair = [open_renderer(*compiled(task), 256, detail) for detail in ("fast", "stock")]
    assert_alike(pixels.differences(*pair, *list(pixels.views(task))[4]))


def test_the_mirror_and_the_burner_from_close_by(pair, sim, rest):
    stove, bowl = sim.data.body("flat_stove_1_burner").xpos, sim.objects.place_of(BOWL).start
    qpos = rest.qpos.copy()
    qpos[bowl : bowl + 3] = stove + [-0.1, 0.05, 0.06]
    camera = look_at(stove + [0.25, 0, 0.2], stove)
    for lit in False, True:
        assert_alike(pixels.differences(*pair, WorldState(qpos, lit=(lit,)), camera))
    off, on = (pair[0].render(WorldState(qpos, lit=(lit,)), camera) for lit in (False, True))
    assert error(off, on).mean() > 1


@pytest.mark.parametrize(
    ("position", "target"),
    [
        ([-0.4, 0.0, 0.89], [0, 0, 1.2]),  # In the table's top.
        ([-0.66, 0.0, 1.1], [0, 0, 0.9]),  # In the robot.
        ([-2.5, 0.3, 1.3], [0, 0, 0.9]),  # Behind a wall.
        ([1.0, 0.5, -1.0], [0, 0, 0.9]),  # Below the floor.
        ([0.3, 0.0, 0.901], [0, 0, 0.901]),  # Grazing the table.
        ([0.0, 0.3, 2.0], [1, 1, 9]),  # At the sky.
        ([90, 10, 42], [0, 0, 0]),
        ([1e4, 0, 1e4], [0, 0, 0]),
    ],
)
def test_a_camera_anywhere(pair, rest, position, target):
    view = look_at(np.array(position, float), np.array(target, float))
    for fovy_deg in 3, 45, 170:
        camera = Camera(view.position, view.axes, fovy_deg)
        assert error(*(renderer.render(rest, camera) for renderer in pair)).mean() < 1


def test_cameras_at_random_and_a_state_that_is_no_number(pair, rest):
    rng = np.random.default_rng(0)
    for _ in range(20):
        axes = Rotation.random(rng=rng).as_matrix()
        camera = Camera(rng.normal([-0.2, 0, 1.1], 0.3), axes, rng.uniform(20, 120))
        assert error(*(renderer.render(rest, camera) for renderer in pair)).mean() < 1
    assert pair[0].render(WorldState(rest.qpos * np.nan), TABLETOP.camera).any()


@pytest.mark.parametrize("size", [(1, 1), (3, 1), (90, 517), (261, 50)])
def test_any_size_and_intrinsics(spatial, rest, size):
    height, width = size
    lens = Lens(
        width=width, height=height, fx=0.9 * width, fy=1.1 * height, cx=0.4 * width, cy=0.6 * height
    )
    for camera in TABLETOP.camera, replace(TABLETOP.camera, lens=lens):
        ours, stock = CpuRenderer(*spatial, size), StockRenderer(load_visuals(spatial.source), size)
        assert error(ours.render(rest, camera), stock.render(rest, camera)).mean() < 1
        if min(size) > 1:
            assert_alike(pixels.differences(ours, stock, rest, camera))
        stock.close()


def test_the_mirror_at_the_edge_of_a_frame_whose_width_is_not_a_multiple_of_four(
    spatial, sim, rest
):
    stove = sim.data.body("flat_stove_1_burner").xpos
    camera = replace(look_at(stove + [0.1, 0, 0.15], stove), fovy_deg=20)
    for width in 21, 22, 23:
        stock = StockRenderer(load_visuals(spatial.source), (20, width))
        ours = CpuRenderer(*spatial, (20, width))
        assert error(ours.render(rest, camera), stock.render(rest, camera)).mean() < 1
        stock.close()


def test_a_frame_of_4096_pixels(spatial, rest):
    large = CpuRenderer(*spatial, 4096).render(rest, TABLETOP.camera)
    # MuJoCo draws a window of it, across the corner of four tiles.
    (focal, _, centre), *_ = TABLETOP.camera.intrinsics(4096) - [0, 0, 2400]
    lens = Lens.model_construct(width=300, height=300, fx=focal, fy=focal, cx=centre, cy=centre)
    camera = replace(TABLETOP.camera, lens=lens)
    window = StockRenderer(load_visuals(spatial.source), 300).render(rest, camera)
    assert window.std() > 10 and error(large[2400:2700, 2400:2700], window).mean() < 1


def test_a_frame_does_not_depend_on_those_before_it():
    task = TaskId.parse("libero_goal/3")
    views, used = list(pixels.views(task)), CpuRenderer(*compiled(task), 70)
    for view in views:
        for kind in "segmentation", "render", "depth":
            new = CpuRenderer(*compiled(task), 70)
            assert np.array_equal(getattr(used, kind)(*view), getattr(new, kind)(*view))


def test_it_loads_no_opengl_and_mends_a_damaged_cache(tmp_path):
    compiled(TaskId.parse("libero_90/86"))
    (tmp_path / "viewshift").mkdir()
    for name in "assets", "tasks":
        (tmp_path / "viewshift" / name).symlink_to(asset_folder().with_name(name))
    code = (
        "import viewshift, zlib; seen = viewshift.make('libero_90/86').reset(seed=0)[0]; "
        "print(zlib.crc32(seen['image']), 'libEGL' in open('/proc/self/maps').read())"
    )

    def run():
        variables = os.environ | {"XDG_CACHE_HOME": str(tmp_path), "MUJOCO_GL": ""}
        return subprocess.check_output([sys.executable, "-c", code], env=variables, text=True)

    first = run()
    assert first.endswith("False\n")
    arrays = sorted(tmp_path.glob("viewshift/scenery/*.npy"), key=lambda path: path.stat().st_size)
    arrays[-1].write_bytes(arrays[-1].read_bytes()[:128].ljust(arrays[-1].stat().st_size, b"\0"))
    arrays[-2].write_bytes(b"")
    arrays[-3].unlink()
    assert run() == first
