"""The drop-in against stock LIBERO, through the calls that published scripts make."""

import pickle
import shutil
import sys

import numpy as np
import pytest
from scipy.spatial.transform import Rotation

import drop_in
import side_by_side as both
import viewshift
from viewshift.libero import OffScreenRenderEnv, benchmark, get_libero_path
from viewshift.libero.utils import task_of
from viewshift.tasks.stock import StockTask

TASK = viewshift.TaskId("libero_10", 9)
SUITE = benchmark.get_benchmark("LIBERO_GOAL")()
BDDL = SUITE.get_task_bddl_file_path(3)


def assert_same(ours, theirs):
    assert list(ours) == list(theirs)
    for key, expected in theirs.items():
        value = ours[key]
        assert (value.dtype, value.shape) == (expected.dtype, expected.shape), key
        if key.endswith("image"):
            assert value.flags.c_contiguous and np.abs(value.astype(int) - expected).mean() < 1
        elif key.endswith("to_robot0_eef_quat"):
            # robosuite makes w positive, so where w is 0 rounding decides the sign.
            assert abs(value @ expected) > 1 - 1e-5 and (value @ expected > 0 or value[3] < 1e-3)
        elif key == "object-state":
            np.testing.assert_allclose(np.abs(value), np.abs(expected), atol=1e-5)
        else:
            np.testing.assert_allclose(value, expected, atol=1e-5, err_msg=key)


# benchmarks/drop_in.py has a task of each suite, and tests/env one of each room.
@pytest.mark.parametrize("task", [drop_in.TASKS[1], drop_in.TASKS[4]], ids=str)
def test_250_actions_with_contact(task):
    found = drop_in.differences(task, looks=(9, 70, 249))
    assert found["contact"] and found["qpos"] < found["limit"] and not found["success"]
    assert max(found[key] for key in both.FRAMES.values()) < 1


def test_the_calls_of_lerobot_and_groot_give_liberos_observations():
    """The door and the knob of this task make a reset depend on those before it."""
    starts, rng = StockTask(TASK).stored_starts, np.random.default_rng(0)
    from libero.libero.envs import OffScreenRenderEnv as Stock

    moves, hand = rng.normal(0, 0.5, (4, 7)), Rotation.from_euler("xz", [175, 80], degrees=True)
    absolute = [-0.1, 0.1, 1.2, *hand.as_rotvec(), 1]

    def script(kind):
        np.random.seed(3)
        env = kind(bddl_file_name=StockTask(TASK).bddl_file, camera_heights=48, camera_widths=64)

        def seen(observation):
            controller = env.robots[0].controller
            extra = {"at": controller.ee_pos, "axes": controller.ee_ori_mat}
            return {**observation, **extra, "state": env.get_sim_state(), "draw": rng_state()}

        yield seen(env.reset())
        env.seed(5)
        env.reset()
        yield seen(env.set_init_state(starts[2]))
        yield from (seen(env.step(move)[0]) for move in moves)
        moving = env.get_sim_state()
        env.robots[0].controller.use_delta = False
        yield from (seen(env.step(absolute)[0]) for _ in range(4))
        yield seen(env.set_init_state(moving))
        yield seen(env.step(absolute)[0])
        yield seen(env.env._get_observations())
        yield seen(env.reset())
        assert env.robots[0].controller.use_delta and not env.check_success()
        env.robots[0].controller.use_delta = False
        yield seen(env.step(absolute)[0])
        env.close()

    def rng_state():
        return np.array([np.random.get_state()[2]])

    theirs = list(script(Stock))
    for ours, expected in zip(script(OffScreenRenderEnv), theirs, strict=True):
        assert_same(ours, expected)


def test_the_suites_are_liberos(stock_task):
    import libero.libero
    from libero.libero import benchmark as stock

    for name, kind in benchmark.get_benchmark_dict().items():
        ours, theirs = pickle.loads(pickle.dumps(kind())), stock.get_benchmark(name)()
        assert ours.tasks == theirs.tasks and ours.get_num_tasks() == theirs.n_tasks
        assert ours.get_task_demonstration(1) == theirs.get_task_demonstration(1)
        files = map(theirs.get_task_bddl_file_path, range(theirs.n_tasks))
        assert list(map(task_of, files)) == viewshift.list_tasks(name)
    theirs = stock.get_benchmark("libero_goal")().get_task_init_states(3)
    assert np.array_equal(SUITE.get_task_init_states(3), theirs)
    assert get_libero_path("init_states") == libero.libero.get_libero_path("init_states").replace(
        "/./", "/"
    )


def test_a_task_is_found_with_no_libero_installed(monkeypatch):
    monkeypatch.setattr(sys.modules["viewshift.libero.utils"], "find_spec", lambda _: None)
    assert str(task_of(SUITE.get_task_bddl_file_path(3))) == "libero_goal/3"
    with pytest.raises(viewshift.ViewshiftError, match="init_states.*extra `compile`"):
        get_libero_path("init_states")


def test_an_edited_task_is_refused_and_a_copy_is_not(tmp_path):
    (folder := tmp_path / "libero_goal").mkdir()
    copy = folder / SUITE.get_task(3).bddl_file
    shutil.copy(BDDL, copy)
    copy.write_text(copy.read_text(), newline="\r\n")
    assert str(task_of(copy)) == "libero_goal/3"
    copy.write_text(copy.read_text().replace("top_region", "bottom_region"))
    with pytest.raises(viewshift.ViewshiftError, match="does not offer the task in"):
        task_of(copy)


def test_one_more_argument_moves_the_camera():
    moved = {"theta_deg": 20, "wrist_tilt_deg": 10}
    env = OffScreenRenderEnv(bddl_file_name=BDDL, camera=moved)
    env.seed(0)
    ours = env.reset()
    own = viewshift.make("libero_goal/3", resolution=128, camera=moved, settle_steps=0)
    expected = own.reset(seed=0)[0]
    env.move_camera({})
    for name, key in both.FRAMES.items():
        assert np.array_equal(ours[key][::-1], expected[name])
        assert np.abs(env.env._get_observations()[key].astype(int) - ours[key]).mean() > 5


@pytest.mark.parametrize(
    ("statement", "named"),
    [
        ("make(camera_depths=True)", "camera_depths=True"),
        ("make(control_freq=10)", "only control_freq=20"),
        ("make(hard_reset=False)", "hard_reset=False"),
        ("make(reward_shaping=True)", "the argument reward_shaping"),
        ("make(camera_names=['frontview'])", 'the camera "frontview"'),
        ("make(camera_heights=[64, 128])", "different sizes"),
        ("make().sim.model", "env.sim.model. To move a camera"),
        ("make().reset_from_xml_string", "env.reset_from_xml_string"),
        ("make().robots[0].controller.kp = 1", "a change to .*controller.kp"),
        ("make().env.horizon = 5", "a change to env.env.horizon"),
        ("type(SUITE)(task_order_index=1)", "task_order_index=1"),
        ("SUITE.get_task_emb(0)", "get_task_emb"),
        ("get_libero_path('datasets')", "datasets"),
        ("viewshift.libero.envs.SubprocVectorEnv", "libero.envs.SubprocVectorEnv"),
    ],
)
def test_what_is_not_offered_says_so(statement, named):
    def make(**arguments):
        return OffScreenRenderEnv(bddl_file_name=BDDL, use_camera_obs=True, **arguments)

    with pytest.raises(viewshift.ViewshiftError, match=f"does not offer .*{named}"):
        exec(statement, globals(), {"make": make})


def test_an_episode_ends_at_its_horizon():
    env = OffScreenRenderEnv(bddl_file_name=BDDL, use_camera_obs=False, horizon=2)
    assert [env.step([0] * 7)[1:] for _ in range(2)] == [(0.0, False, {})] * 2
    with pytest.raises(ValueError, match="terminated episode"):
        env.step([0] * 7)
    with pytest.raises(ValueError, match="a state of libero_goal/3 must be 79 finite numbers"):
        env.set_init_state(np.zeros(92))
