"""The environment against stock LIBERO. benchmarks/all_tasks.py does this for all 130 tasks."""

import mujoco
import numpy as np
import pytest

import all_tasks
import side_by_side as both
import viewshift
from viewshift.env.starts import stored_starts
from viewshift.tasks.pruning import NEVER_TOUCHED, SHOULDER
from viewshift.tasks.stock import StockTask

ROOMS = viewshift.list_tasks(
    "libero_goal/3", "libero_object/1", "libero_10/0", "libero_10/2", "libero_10/5"
)
each_room = pytest.mark.parametrize("task", ROOMS, ids=lambda task: task.room)


def fixtures_of(stock):
    bodies = [stock.sim.model._model.body(f.root_body) for f in stock.env.fixtures_dict.values()]
    return np.array([[*body.pos, *body.quat] for body in bodies]).reshape(-1, 7)


def test_the_catalogue_is_liberos(stock_task):
    from libero.libero import benchmark

    suites = {task.suite for task in viewshift.list_tasks()}
    theirs = {suite: benchmark.get_benchmark_dict()[suite]().tasks for suite in suites}
    assert sum(map(len, theirs.values())) == len(viewshift.list_tasks()) == 130
    for task in viewshift.list_tasks():
        own = theirs[task.suite][task.number]
        assert (task.name, task.instruction) == (own.name, own.language)
        assert viewshift.TaskId.parse(f"{task.suite}/{own.name}") == task
        with open(StockTask(task).bddl_file) as file:  # noqa: PTH123
            assert f"libero_{task.room}_" in file.readline().lower()
    assert len({task.room for task in ROOMS}) == 5


@each_room
def test_physics_and_observations(task):
    found = all_tasks.fidelity(task)
    assert found["qpos"] < 1e-6 and not found["success"]
    assert max(found[name] for name in both.FRAMES) < 0.1
    # A velocity is a change in position over 2 ms.
    assert all(found[name] < (5e-4 if "vel" in name else 1e-6) for name in both.READINGS)


@each_room
def test_the_arena_is_that_of_the_model(task):
    sim, arena = viewshift.make(task, cameras=()).sim, task.arena
    camera = sim.data.camera("agentview")
    assert arena.camera.position == pytest.approx(camera.xpos, abs=1e-6)
    assert arena.camera.axes.ravel() == pytest.approx(camera.xmat, abs=3e-6)
    assert arena.base_m == pytest.approx(sim.data.body("robot0_base").xpos)
    above = np.array([arena.centre_x_m + 0.3, 0.4, arena.surface_m + 0.05])
    down = mujoco.mj_ray(sim.model, sim.data, above, [0, 0, -1], None, 1, -1, np.zeros(1, np.int32))
    assert down == pytest.approx(0.05, abs=1e-3)


@each_room
def test_the_shoulder_never_touches_what_it_is_not_tested_against(task):
    sim = viewshift.make(task, cameras=()).sim
    model, data = sim.model, sim.data

    def heights(*bodies):
        for geom in np.flatnonzero(np.isin(model.geom_bodyid, [model.body(b).id for b in bodies])):
            if (mesh := model.geom_dataid[geom]) < 0:
                assert model.geom_type[geom] == mujoco.mjtGeom.mjGEOM_PLANE
                yield data.geom_xpos[geom, 2]
                continue
            corners = model.mesh_vert[model.mesh_vertadr[mesh] :][: model.mesh_vertnum[mesh]]
            yield from data.geom_xpos[geom, 2] + corners @ data.geom_xmat[geom, 6:]

    assert data.xaxis[0].tolist() == [0, 0, 1]
    assert min(heights(SHOULDER)) > max(heights(*NEVER_TOUCHED)) + 5e-4


# A bowl in an open drawer, on a box and on the stove; a door and a knob; two turns an object.
@pytest.mark.parametrize(
    "task",
    [
        "libero_spatial/4",
        pytest.param("libero_spatial/3", marks=pytest.mark.slow),
        pytest.param("libero_spatial/7", marks=pytest.mark.slow),
        pytest.param("libero_10/9", marks=pytest.mark.slow),
        "libero_90/39",
        "libero_object/1",
    ],
)
def test_a_seed_gives_liberos_series_of_resets(task):
    env = viewshift.make(task, cameras=(), settle_steps=0)
    stock, seen = StockTask(env.task).make_env(), []
    stock.seed(11)
    for number in range(3):
        stock.reset()
        env.reset(seed=None if number else 11)
        np.testing.assert_allclose(env.sim.qpos, stock.sim.data.qpos, atol=1e-12)
        np.testing.assert_allclose(env.sim.fixtures.poses, fixtures_of(stock), atol=1e-12)
        np.testing.assert_allclose(stored_starts(env.sim, 11)[number].fixtures, fixtures_of(stock))
        seen.append(env.sim.qpos)
    assert np.abs(seen[0] - seen[1]).max() > 1e-3
    # With no stored start LIBERO reads its sensors a substep later.
    found = both.worst(both.differences(env, stock, np.random.default_rng(0).normal(size=(5, 7))))
    assert max(found["qpos"], found["eef_position"], found["joint_positions"]) < 1e-6


def test_a_first_action_that_moves_is_taken_from_home_as_in_libero():
    env = viewshift.make("libero_10/5", cameras=(), settle_steps=0)
    reference = StockTask(env.task)
    both.begin_stock(stock := reference.make_env(), reference.stored_starts[4], settle_steps=0)
    env.reset(seed=both.SEED, options={"start": 4})
    found = both.worst(both.differences(env, stock, np.random.default_rng(0).normal(size=(5, 7))))
    assert found["qpos"] < 1e-9


def test_the_burner_lights_when_liberos_does():
    env = viewshift.make("libero_90/39", cameras=(), resolution=96, detail="stock", settle_steps=0)
    stock = StockTask(env.task).make_env(96, both.STOCK_CAMERAS)
    stock.seed(0)
    frames, red = [stock.reset()], []
    frames += [stock.step(both.OPEN_AND_WAIT)[0] for _ in range(2)]
    stock.close()
    env.reset(seed=0)
    for theirs in frames:
        assert max(both.frame_differences(env, theirs).values()) < 0.1
        image = env.observe("image")["image"].astype(int)
        red.append((image[..., 0] - image[..., 1] > 80).sum() > 20)
        env.step(both.OPEN_AND_WAIT)
    assert red == [False, False, True]


def test_the_floor_is_as_bright_as_under_mujoco_323():
    """The figure is stock LIBERO's, from benchmarks/old_mujoco.py."""
    seen = viewshift.make("libero_object/1").reset(seed=7, options={"start": 0})[0]
    assert seen["image"].mean() == pytest.approx(139.7, abs=0.5)


def test_depth_is_liberos_and_segments_are_what_a_ray_meets():
    env = viewshift.make("libero_goal/3", resolution=96, depth=True, segmentation=True)
    reference = StockTask(env.task)
    stock = reference.make_env(96, both.STOCK_CAMERAS, camera_depths=True)
    theirs = both.begin_stock(stock, reference.stored_starts[0])
    from robosuite.utils.camera_utils import get_real_depth_map

    ours = env.reset(seed=both.SEED, options={"start": 0})[0]
    for name, camera in zip(("depth", "wrist_depth"), both.STOCK_CAMERAS, strict=True):
        expected = get_real_depth_map(stock.sim, theirs[f"{camera}_depth"])[::-1, :, 0]
        assert np.mean(np.abs(ours[name] - expected) < 1e-3) > 0.995

    model, data, hit = stock.sim.model._model, stock.sim.data._data, np.zeros(1, np.int32)
    to_ray, names, met = np.linalg.inv(env.camera.matrix(96)[:, :3]), [], []
    for v, u in np.ndindex(24, 24):
        ray = to_ray @ [4 * u, 4 * v, 1]
        mujoco.mj_ray(model, data, env.camera.position, ray, [0, 1, 0, 0, 0, 0], 1, -1, hit)
        root = model.body(model.body_rootid[model.geom_bodyid[hit[0]]]).name
        met.append("robot" if "robot" in root else root[:-5] if "_main" in root else "room")
        names.append(env.segment_names[ours["segmentation"][4 * v, 4 * u]])
    stock.close()
    assert np.mean(np.equal(names, met)) > 0.98 and len(set(names)) >= 7
