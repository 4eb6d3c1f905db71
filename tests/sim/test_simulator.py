import copy
import itertools
import pickle

import numpy as np
import pytest

from spatial import placed
from viewshift.common.errors import ViewshiftError
from viewshift.data.expert import expert_actions
from viewshift.data.settings import Expert
from viewshift.env.servo import servo
from viewshift.env.settings import Layout, Servo
from viewshift.env.starts import Start, draw_start
from viewshift.tasks.settings import OPEN_AND_WAIT


@pytest.fixture(scope="module")
def stock(stock_task):
    return stock_task.make_env(hard_reset=False)


def side_by_side(sim, stock_task, stock, start, actions):
    """Return the largest qpos difference, and the success flags, which must agree at each step."""
    stock_task.reset(stock, np.concatenate([[0], start, np.zeros(sim.model.nv)]))
    sim.reset(start)
    worst, flags = 0, []
    for action in actions:
        sim.step(action)
        flags.append(stock.step(action)[2])
        assert placed(sim) == flags[-1]
        worst = max(worst, np.abs(sim.qpos - stock.sim.data.qpos).max())
    return worst, flags


@pytest.mark.parametrize("seed", range(3))
def test_a_pick_and_place_with_rotation_matches_libero(sim, stock_task, stock, seed):
    rng = np.random.default_rng(seed)
    start = draw_start(sim, Layout(), rng).qpos

    def actions():
        yield from [OPEN_AND_WAIT] * 10
        for step, action in enumerate(expert_actions(sim, Expert(), rng)):
            action[3:6] = rng.normal(0, 0.05, 3) if step % 5 else 0
            yield action

    worst, flags = side_by_side(sim, stock_task, stock, start, actions())
    assert worst < 1e-6
    assert not flags[0] and flags[-1]


def test_a_stored_start_and_wild_actions_match_libero(sim, stock_task, stock):
    start = stock_task.stored_starts[7][1 : 1 + sim.model.nq]
    actions = np.random.default_rng(0).normal(0, 1.0, (30, 7))
    actions[::4, 6] = 0
    assert side_by_side(sim, stock_task, stock, start, actions)[0] < 1e-6


def test_a_frozen_object_wakes_when_pushed(sim, stock_task, stock):
    box = sim.model.jnt_qposadr[sim.model.body("cookies_1_main").jntadr[0]]
    place = sim.rest_qpos[box : box + 3]
    legs = [place + offset for offset in ([0, -0.07, 0.1], [0, -0.07, 0.005], [0, -0.01, 0.005])]
    actions = itertools.chain.from_iterable(servo(sim, leg, True, Servo()) for leg in legs)
    worst, _ = side_by_side(sim, stock_task, stock, sim.rest_qpos, actions)
    assert sim.qpos[box + 1] - place[1] > 0.005
    # This impact is chaotic: a change of 1e-12 in the start moves LIBERO's own path by 1.4e-5.
    assert worst < 1e-5


def test_nothing_leaks_from_one_episode_to_the_next(sim, demos):
    def replay():
        sim.reset(demos[0].start)
        for action in demos[0].actions:
            sim.step(action)
        return sim.qpos

    first = replay()
    for action in np.random.default_rng(0).uniform(-1, 1, (20, 7)):
        sim.step(action)
    assert np.array_equal(replay(), first)


def test_divergence_is_an_error(sim):
    sim.reset(sim.rest_qpos)
    sim.data.qvel[0] = 1e12
    with pytest.raises(ViewshiftError, match="diverged"):
        sim.step(OPEN_AND_WAIT)


@pytest.mark.parametrize("action", [np.zeros(6), np.full(7, np.nan)])
def test_a_malformed_action_is_refused(sim, action):
    with pytest.raises(ViewshiftError, match="7 finite numbers"):
        sim.step(action)


@pytest.mark.parametrize("duplicate", [copy.deepcopy, lambda s: pickle.loads(pickle.dumps(s))])
def test_a_copy_goes_on_as_the_original_would_and_leaves_it_alone(env, sim, demos, duplicate):
    env.reset(options={"start": Start(demos[0].start)})
    for action in demos[0].actions[:40]:
        sim.step(action)
    other = duplicate(sim)
    for action in demos[0].actions[40:]:
        other.step(action)
    assert np.array_equal(sim.qpos, demos[0].qpos[40])
    assert np.array_equal(other.qpos, demos[0].qpos[-1])
