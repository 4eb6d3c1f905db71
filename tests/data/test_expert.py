"""The expert in each libero_spatial task, beside stock LIBERO."""

import numpy as np
import pytest

import side_by_side as both
import viewshift
from spatial import placed
from viewshift.common.seeds import stream
from viewshift.data.demos import attempt
from viewshift.data.expert import expert_actions
from viewshift.data.settings import Expert
from viewshift.env.environment import LiberoEnv
from viewshift.env.settings import Layout, Scatter
from viewshift.tasks.cache import compiled
from viewshift.tasks.pruning import physics_model
from viewshift.tasks.scene import Scene
from viewshift.tasks.source import load_source
from viewshift.tasks.stock import StockTask

TASKS = viewshift.list_tasks("libero_spatial")


def tasks(usual, slow):
    marks = dict.fromkeys(usual, ()) | dict.fromkeys(slow, pytest.mark.slow)
    cases = [pytest.param(TASKS[number], marks=mark) for number, mark in marks.items()]
    return pytest.mark.parametrize("task", cases, ids=str)


# A bowl on the table, in the drawer, and on the stove.
@tasks([4], slow=[1, 7])
def test_physics_and_success_match_liberos_own_loop(task):
    env, reference = viewshift.make(task, cameras=()), StockTask(task)

    def actions(*name):
        env.reset(seed=0, options={"start": 0})
        taken = []
        for action in expert_actions(env.sim, Expert(), stream(*name)):
            taken.append(action)
            env.step(action)
        return placed(env.sim) and taken

    tries = [next(filter(None, (actions("test", number) for number in range(10))))]
    # In this grasp, frozen objects once changed the solver's first guess, and qpos by 1.3e-6.
    tries += [actions("test")] * (task.number == 1)
    for taken in tries:
        stock = reference.make_env()
        both.begin_stock(stock, reference.stored_starts[0], seed=0)
        assert not env.reset(seed=0, options={"start": 0})[1]["is_success"]
        found = both.worst(both.differences(env, stock, taken))
        assert found["qpos"] < 1e-6 and not found["success"] and stock.check_success()


@tasks([1, 3, 4, 7], slow=[0, 2, 5, 6, 8, 9])
def test_the_expert_solves_it(task):
    # In the drawer it fails about three tries in ten, which docs/your-data.md reports.
    layouts = [Layout(scatter=Scatter())] + [Layout()] * (task.number != 4)
    for layout in layouts:
        spec, description = load_source(compiled(task).source, clutter=not layout.scatter)
        env = LiberoEnv(Scene(physics_model(spec), description))
        demos = [attempt(env, layout, Expert(), stream("test", number)) for number in range(2)]
        assert all(demos)
        for demo in demos:
            # A policy can't learn to close after a wait, since it has no clock.
            close = (demo.actions[:, 6] > 0).argmax()
            assert np.linalg.norm(demo.eef_position[close] - demo.eef_position[close - 12]) > 0.015
