import dataclasses

import numpy as np
import pytest

from spatial import BOWL, PLATE, placed
from viewshift.common.errors import ViewshiftError
from viewshift.data.cache import Cache
from viewshift.data.demos import attempt, read_demos, record_demos
from viewshift.data.expert import expert_actions
from viewshift.data.frames import samples
from viewshift.data.settings import Expert, Frames
from viewshift.env.settings import Layout, Scatter
from viewshift.env.starts import Start, draw_start
from viewshift.geometry.arena import TABLETOP
from viewshift.geometry.camera import transform
from viewshift.geometry.pose import Pose
from viewshift.render.choice import open_renderer
from viewshift.tasks.world import WorldState

LAYOUTS = {"fixed": Layout(), "scattered": Layout(scatter=Scatter())}


@pytest.mark.parametrize("layout", LAYOUTS)
def test_the_expert_succeeds_in_98_percent_of_starts(envs, layout):
    rng = np.random.default_rng(0)
    tries = [attempt(envs[layout], LAYOUTS[layout], Expert(), rng) for _ in range(50)]
    assert tries.count(None) <= 1


@pytest.mark.parametrize("seed", range(8))
def test_the_expert_places_a_bowl_from_the_far_corner(envs, seed):
    sim, rng = envs["scattered"].sim, np.random.default_rng(seed)
    start = draw_start(sim, Layout(), rng)
    start.qpos[sim.objects.place_of(BOWL)] = 0.08, -0.18
    start.qpos[sim.objects.place_of(PLATE)] = -0.1, 0.1
    envs["scattered"].reset(options={"start": start})
    for action in expert_actions(sim, Expert(), rng):
        sim.step(action)
        # The arm is at full stretch at -0.47 rad, and locks beyond it.
        assert sim.qpos[3] < -0.6
    assert placed(sim)


def spliced(demo, steps):
    """Return the demo that goes through these of `demo`'s steps."""
    states = {k: getattr(demo, k)[[*steps, -1]] for k in ("qpos", "eef_position", "gripper_width")}
    return dataclasses.replace(demo, actions=demo.actions[steps], **states)


def test_a_pause_teaches_no_policy_to_stay(demos):
    close, length = (demos[0].actions[:, 6] > 0).argmax(), len(demos[0].actions)
    rows = samples(spliced(demos[0], np.r_[:close, [close - 1] * 60, close:length]), Frames())
    paused = (rows["step"] >= close) & (rows["step"] < close + 60)
    assert paused.any() and rows["close"][paused].any(axis=1).all()


def test_a_demo_that_grasps_twice_is_labelled_by_the_grasp_that_carries(demos):
    twice = dataclasses.replace(demos[0], actions=demos[0].actions.copy())
    twice.actions[8:12, 6] = twice.actions[-3:-1, 6] = 1
    assert np.array_equal(*(samples(demo, Frames())["events"] for demo in (twice, demos[0])))


def test_an_expert_that_cannot_grasp_gives_up(env, tmp_path):
    with pytest.raises(ViewshiftError, match="failed 10 times"):
        record_demos(tmp_path / "d.h5", env, Layout(), Expert(close_steps=1), "train", 1, {})
    assert not list(tmp_path.iterdir())


def test_scattered_objects_keep_to_their_region_and_apart(envs):
    sim, rng = envs["scattered"].sim, np.random.default_rng(0)
    assert sim.model.nq == 9 + 2 * 7
    for _ in range(100):
        sim.reset(draw_start(sim, LAYOUTS["scattered"], rng).qpos)
        places = np.array([sim.objects.position(BOWL), sim.objects.position(PLATE)])[:, :2]
        assert ((places >= -0.18) & (places <= [0.08, 0.18])).all()
        assert np.linalg.norm(places[0] - places[1]) >= 0.18


def test_shifted_objects_fill_their_range_and_stay_where_they_are_put(env, sim):
    rng, shifts = np.random.default_rng(0), []
    for _ in range(20):
        start = draw_start(sim, Layout(shift_m=0.04), rng)
        env.reset(options={"start": start})
        assert np.abs(sim.qpos - start.qpos)[9:].max() < 1e-3
        shifts.append((start.qpos - sim.rest_qpos)[9:])
    moved = np.ptp(shifts, axis=0)
    assert (moved > 0.04).sum() == (moved > 0).sum() == 4 and np.abs(shifts).max() <= 0.04


def test_state_t_comes_before_action_t(env, sim, demos):
    env.reset(options={"start": Start(demos[1].start)})
    for qpos, action in zip(demos[1].qpos, demos[1].actions, strict=False):
        assert np.array_equal(sim.qpos, qpos)
        sim.step(action)


def test_validation_demos_are_other_demos(workspace, demos):
    [validation] = read_demos(workspace.build("demos/fixed/validation-1.h5"))
    assert not any(np.allclose(validation.start, demo.start) for demo in demos)


def test_targets_are_the_next_frames_with_the_last_repeated(demos):
    rows = samples(demos[0], Frames())
    assert np.array_equal(rows["targets"][2], rows["eef_position"][3:7])
    assert (rows["targets"][-1] == demos[0].eef_position[-1]).all()
    assert rows["close"][:, 0].argmax() == (demos[0].actions[:, 6] > 0).argmax() // 3


def test_a_cache_shows_each_demo_from_its_own_camera(workspace, spatial, demos):
    cache = Cache(workspace.build("caches/fixed/translation_vp/train.h5"))
    row = np.flatnonzero(cache.columns["demo"] == 3)[5]
    columns = {name: values[row] for name, values in cache.columns.items()}
    camera = Pose(dx_m=0.1, dy_m=0.075).camera(TABLETOP)
    renderer = open_renderer(*spatial, 56)
    assert np.array_equal(cache.image(row), renderer.render(WorldState(demos[3].qpos[15]), camera))
    assert columns["intrinsics"] @ columns["extrinsics"] == pytest.approx(camera.matrix(56))
    assert columns["keypoint"] == pytest.approx(
        transform(demos[3].eef_position[15], camera.matrix(56))
    )
