"""Each libero_spatial task, against stock LIBERO."""

import numpy as np
import pytest

from viewshift.common.errors import ViewshiftError
from viewshift.common.seeds import stream
from viewshift.data.demos import attempt
from viewshift.data.expert import expert_actions
from viewshift.data.settings import Expert
from viewshift.sim.assets import asset_folder
from viewshift.sim.compiler import compile_task
from viewshift.sim.goal import Goal
from viewshift.sim.pruning import physics_model
from viewshift.sim.scene import Scene
from viewshift.sim.settings import OPEN_AND_WAIT, TASK_NAMES, Layout, Scatter, Task
from viewshift.sim.simulator import Simulator
from viewshift.sim.source import load_source, save_source
from viewshift.sim.stock import StockTask


@pytest.fixture(scope="module", params=range(10))
def task(request, stock_task, tmp_path_factory):
    """A task, and a function that makes its simulator with or without the clutter."""
    task, source = Task(number=request.param), tmp_path_factory.mktemp("task") / "task.xml"
    save_source(source, *compile_task(task, asset_folder()), asset_folder(), {})

    def simulator(clutter):
        spec, description = load_source(source, asset_folder(), clutter)
        return Simulator(Scene(physics_model(spec), description))

    return task, simulator


def test_physics_and_success_match_liberos_own_loop(task):
    settings, simulator = task
    stock, sim = StockTask(settings, asset_folder()), simulator(clutter=True)
    assert Task(number=stock.name) == settings and stock.name == TASK_NAMES[settings.number]
    env = stock.make_env(hard_reset=False)
    env.seed(0)
    env.reset()
    env.set_init_state(stock.stored_starts[0])

    def actions(number):
        sim.reset(np.array(sim.description.stored_starts[0]), as_libero=True)
        yield from [OPEN_AND_WAIT] * 10
        yield from expert_actions(sim, Expert(), stream("test", number))

    def succeeds(number):
        for action in actions(number):
            sim.step(action)
        return Goal(sim).placed()

    worst, flags = 0, []
    for action in actions(next(filter(succeeds, range(10)))):
        sim.step(action)
        flags.append(env.step(action)[2])
        assert Goal(sim).placed() == flags[-1]
        worst = max(worst, np.abs(sim.qpos - env.sim.data.qpos).max())
    assert worst < 1e-6
    assert flags[-1] and not flags[0]


def test_the_expert_solves_it(task):
    settings, simulator = task
    # In the drawer it fails about three tries in ten, which docs/your-data.md reports.
    layouts = [Layout(scatter=Scatter())] + [Layout()] * (settings.number != 4)
    for layout in layouts:
        sim = simulator(clutter=not layout.scatter)
        demos = [attempt(sim, layout, Expert(), stream("test", number)) for number in range(2)]
        assert all(demos)
        for demo in demos:
            # A policy can't learn to close after a wait, since it has no clock.
            close = (demo.actions[:, 6] > 0).argmax()
            assert np.linalg.norm(demo.eef_position[close] - demo.eef_position[close - 12]) > 0.015


def test_a_goal_that_cannot_be_scored_is_refused(stock_task):
    with pytest.raises(ViewshiftError, match=r"the goal of pick_up_the_alphabet_soup.*'in'"):
        compile_task(Task.model_construct(suite="libero_object"), asset_folder())
