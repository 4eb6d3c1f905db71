"""The environment as a user meets it."""

import copy
import os
import pickle
import re
import subprocess
import sys
import warnings
from functools import partial
from pathlib import Path

import gymnasium
import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env

import side_by_side as both
import viewshift
from viewshift import Camera, Pose, ViewshiftError
from viewshift.geometry.camera import transform
from viewshift.tasks.assets import asset_folder
from viewshift.tasks.settings import OPEN_AND_WAIT

ROOT = Path(__file__).parents[2]
SUITES = "libero_spatial/0", "libero_object/1", "libero_goal/3", "libero_10/2", "libero_90/39"


@pytest.fixture
def env():
    return viewshift.make("libero_goal/3", cameras=(), resolution=64)


def python(code, **variables):
    command = [sys.executable, "-c", code]
    return subprocess.run(command, env=os.environ | variables, capture_output=True, text=True)


@pytest.mark.parametrize("task", SUITES)
def test_gymnasiums_own_check(task):
    extras = dict.fromkeys(["depth", "segmentation"], task == SUITES[0])
    env = viewshift.make(task, resolution=32, **extras)
    with warnings.catch_warnings():
        warnings.simplefilter("error", UserWarning)
        check_env(env)
    env.close()


@pytest.mark.parametrize(
    "page", ["README.md", "docs/python.md", "docs/environment.md", "docs/libero-scripts.md"]
)
def test_the_docs_examples_run(page):
    blocks = re.findall(r"```python\n(.*?)```", (ROOT / page).read_text(), re.DOTALL)
    assert 0 < len(blocks[0].splitlines()) < 10
    # Small frames and a short episode keep this quick.
    small = (
        "import viewshift\nviewshift.make.__kwdefaults__ |= {'resolution': 32, 'max_steps': 3}\n"
    )
    done = python(small + "\n".join(blocks))
    assert not done.returncode and "Exception ignored" not in done.stderr, done.stderr


def test_every_public_name_is_documented():
    page = (ROOT / "docs/environment.md").read_text()
    assert all(getattr(viewshift, name).__doc__ and name in page for name in viewshift.__all__)


def test_a_compiled_task_runs_without_the_heavy_packages(env):
    code = "import sys, viewshift; viewshift.make('libero_goal/3').reset(); print(*sys.modules)"
    loaded = set(python(code).stdout.split())
    heavy = "torch libero robosuite snakemake timm open_clip pandas cv2 h5py huggingface_hub"
    assert "mujoco" in loaded and not loaded & set(heavy.split())


def test_the_limit_is_the_suites_and_success_ends_an_episode(env):
    env.reset(seed=0)
    flags = [env.step(OPEN_AND_WAIT)[1:4] for _ in range(300)]
    assert flags == [(0, False, False)] * 299 + [(0, False, True)]
    env = viewshift.make("libero_goal/turn on the stove", cameras=())
    env.reset(seed=0)
    env.sim.data.joint("flat_stove_1_button").qpos = 1
    env.sim.slide("plate_1_main", np.zeros(2))
    assert env.step(OPEN_AND_WAIT)[1:] == (
        1,
        True,
        False,
        {"is_success": True, "predicates": (True,)},
    )


def test_a_restored_state_repeats_its_steps_and_resets(env):
    actions = both.rummage(env)
    env.reset(seed=1, options={"start": 3, "camera": {"dx_m": 0.1}})
    for action in actions[:50]:
        before = env.step(action)[0]
    state, frame = pickle.dumps(env.get_state()), env.observe("image")["image"]
    assert len(env.sim.frozen)

    def go_on(env):
        steps = [(env.step(action), env.sim.qpos) for action in actions[50:]]
        return steps, env.reset()[0], env.sim.fixtures.poses

    expected = go_on(env)
    env.move_camera({})
    env.set_state(pickle.loads(state))
    assert not np.array_equal(env.observe(["image"])["image"], frame)
    for other in env, viewshift.make("libero_goal/3", cameras=(), resolution=64):
        other.camera = Pose(dx_m=0.1)
        np.testing.assert_equal(other.set_state(pickle.loads(state)), before)
        assert np.array_equal(other.observe("image")["image"], frame)
        np.testing.assert_equal(go_on(other), expected)


@pytest.mark.parametrize("duplicate", [copy.deepcopy, lambda e: pickle.loads(pickle.dumps(e))])
def test_a_copy_goes_on_alone(duplicate):
    env = viewshift.make("libero_90/39", resolution=32)
    env.reset(seed=0)
    other, before = duplicate(env), env.sim.qpos
    theirs = other.step(np.ones(7))
    assert np.array_equal(env.sim.qpos, before)
    np.testing.assert_equal(env.step(np.ones(7)), theirs)


@pytest.mark.parametrize("kind", ["sync", "fork", "spawn"])
def test_vector_environments_give_what_single_ones_do(kind):
    makers = [partial(viewshift.make, t, resolution=32, max_steps=2) for t in SUITES[2:4]]
    expected = []
    for seed, make in enumerate(makers):
        (env := make()).reset(seed=seed)
        expected.append(env.step(np.ones(7))[0])
    vector = gymnasium.vector
    envs = (
        vector.SyncVectorEnv(makers)
        if kind == "sync"
        else vector.AsyncVectorEnv(makers, context=kind)
    )
    envs.reset(seed=0)
    seen = [envs.step(np.ones((2, 7)))[0] for _ in range(4)][0]
    envs.close()
    np.testing.assert_equal(seen, {k: np.array([e[k] for e in expected]) for k in expected[0]})


@pytest.mark.parametrize("task", ["libero_object/1", "libero_10/0", "libero_10/5"])
def test_a_moved_camera_is_relative_to_the_tasks_own(task):
    env = viewshift.make(task, cameras="agentview", resolution=128, segmentation=True)
    body, stock = env.sim.description.goal.bodies[-1], env.camera
    for camera in (
        {"theta_deg": 20, "phi_deg": 45},
        Pose(dx_m=0.1),
        Camera(stock.position, stock.axes, 60),
    ):
        seen = env.reset(seed=0, options={"camera": camera})[0]["segmentation"]
        pixels = np.argwhere(seen == env.segment_names.index(body.removesuffix("_main")))[:, ::-1]
        middle = env.sim.data.body(body).subtree_com
        assert transform(middle, env.camera.matrix(128)) == pytest.approx(pixels.mean(0), abs=3)
    env.move_camera(Pose(dx_m=0.1))
    assert env.camera.position - stock.position == pytest.approx([0, 0.1, 0])


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda _: viewshift.make("libero_gaol/3"), 'Did you mean "libero_goal"'),
        (lambda _: viewshift.make("libero_goal/10"), "run from 0 to 9"),
        (lambda _: viewshift.make("libero_goal/-1"), "run from 0 to 9"),
        (lambda _: viewshift.list_tasks(["libero_10", "libero_1"]), 'Did you mean "libero_10"'),
        (lambda env: viewshift.FollowTargets(env).step([30, 20, 100, 0]), "in metres"),
        (lambda _: viewshift.make("libero_goal"), 'as "libero_goal/3"'),
        (lambda _: viewshift.make(3), "with its suite and number"),
        (lambda _: viewshift.make("libero_goal/turn on the stov"), "turn_on_the_stove"),
        (lambda _: viewshift.make("libero_90/turn on the stove"), r"several tasks.*\[20, 44\]"),
        (lambda _: viewshift.make("libero_goal/3", cameras="front"), "cameras: unknown value"),
        (lambda _: viewshift.make("libero_goal/3", resolution=4097), "resolution: .* 4096"),
        (lambda env: env.step(np.zeros((1, 7))), r"7 finite numbers.*shape \(1, 7\)"),
        (lambda env: env.step([np.nan] * 7), "7 finite numbers.*nan"),
        (lambda env: env.step("left"), "7 finite numbers.*'left'"),
        (lambda env: env.reset(options={"start": 50}), "from 0 to 49"),
        (lambda env: env.reset(options={"start": -1}), "from 0 to 49"),
        (lambda env: env.reset(options={"strat": 1}), 'Did you mean "start"'),
        (lambda env: env.reset(seed=2**32), "seed must be"),
        (lambda env: env.move_camera({"theta": 5}), 'Did you mean "theta_deg"'),
        (lambda env: env.move_camera({"dz_m": 1.5}), "below the table"),
        (lambda env: env.move_camera(Camera([0, 0, 2], np.ones((3, 3)))), "rotation"),
        (lambda env: env.move_camera(Camera([0, 0, 1e12], np.eye(3))), "within ±10000 m"),
        (lambda env: env.observe("imag"), 'Did you mean "image"'),
        (lambda env: env.set_state(np.zeros(79)), "what get_state returns"),
        (lambda env: viewshift.make("libero_10/2").set_state(env.get_state()), "of libero_goal/3"),
        (lambda _: viewshift.make("libero_goal/3").step(OPEN_AND_WAIT), "Call reset"),
        (lambda _: viewshift.Nudge(viewshift.make("libero_10/2"), 0.05), "nothing can be nudged"),
    ],
)
def test_bad_input_is_named_and_loses_nothing(env, call, message):
    env.reset(seed=0)
    state = env.get_state()
    expected = env.step(np.ones(7))
    env.set_state(state)
    with pytest.raises(ViewshiftError, match=message) as error:
        call(env)
    assert len(str(error.value)) < 200
    np.testing.assert_equal(env.step(np.ones(7)), expected)


def test_the_stock_camera_cannot_be_edited(env):
    for array in env.camera.position, env.camera.axes, env.task.arena.pivot:
        with pytest.raises(ValueError, match="read-only"):
            array[2] += 0.1


def test_a_closed_or_diverged_environment_gives_no_result(env):
    env.reset(seed=0)
    env.sim.data.qvel[0] = 1e12
    for _ in range(2):
        with pytest.raises(ViewshiftError, match="diverged"):
            env.step(OPEN_AND_WAIT)
    env.reset()
    env.step(OPEN_AND_WAIT)
    env.close()
    for call in env.reset, partial(env.step, OPEN_AND_WAIT):
        with pytest.raises(ViewshiftError, match="is closed"):
            call()


def test_parallel_processes_compile_a_task_once_and_mend_a_damaged_one(env, tmp_path):
    (tmp_path / "viewshift").mkdir()
    (tmp_path / "viewshift/assets").symlink_to(asset_folder())
    code = "import viewshift; print(viewshift.make('libero_10/5', cameras=()).reset(seed=0)[0])"
    variables = os.environ | {"XDG_CACHE_HOME": str(tmp_path)}
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    runs = [
        subprocess.Popen([sys.executable, "-c", code], env=variables, **pipes) for _ in range(3)
    ]
    outputs, messages = zip(*(run.communicate() for run in runs), strict=True)
    assert len(set(outputs)) == 1 and "eef_position" in outputs[0]
    assert "".join(messages) == "Compiling libero_10/5, once.\n"
    [physics] = tmp_path.rglob("physics.mjb")
    physics.write_bytes(physics.read_bytes()[:1000])
    assert python(code, **variables).stdout == outputs[0]
