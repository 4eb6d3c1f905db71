"""Each kind of predicate against LIBERO's, and the freezing of what they are about."""

import numpy as np
import pytest

import side_by_side as both
import viewshift
from viewshift.env.starts import Start
from viewshift.tasks.goal import Goal, JointPast, OnObject
from viewshift.tasks.settings import OPEN_AND_WAIT
from viewshift.tasks.stock import StockTask

UP = np.array([0, 0, 0.12])


class Pair:
    """A task in our environment and in LIBERO's, with the same fixtures."""

    def __init__(self, task, *stack):
        self.env = viewshift.make(task, cameras=(), settle_steps=0)
        self.sim, self.stock = self.env.sim, StockTask(self.env.task).make_env()
        if stack:
            # LIBERO's own stacks have a bowl or a plate in them, and those never come to rest.
            goal = Goal(
                predicates=[OnObject(text="", body=f"{stack[0]}_main", base=f"{stack[1]}_main")]
            )
            self.sim.description = self.sim.description.model_copy(update={"goal": goal})
            self.stock.env.parsed_problem["goal_state"] = [["on", *stack]]
        self.first = self.sim.description.goal.predicates[0]
        self.env.reset(seed=both.SEED, options={"start": 0})
        for _ in range(20):
            self.env.step(OPEN_AND_WAIT)
        self.qpos, self.fixtures = self.sim.qpos, self.sim.fixtures.poses
        both.begin_stock(self.stock, self.flat(self.qpos), settle_steps=0)

    def flat(self, qpos):
        return np.concatenate([[0], qpos, np.zeros(self.sim.model.nv)])

    def where(self):
        """Return the part of qpos that the goal's first predicate is about."""
        if isinstance(self.first, JointPast):
            return self.sim.model.joint(self.first.joint).qposadr
        return np.arange(3) + self.sim.objects.place_of(self.first.body).start

    def destination(self):
        objects, first = self.sim.objects, self.first
        on_object = isinstance(first, OnObject)
        return objects.position(first.base) if on_object else objects.region(first.site)[0].copy()

    def begin(self):
        start = Start(self.qpos, self.fixtures, "set_init_state")
        return self.env.reset(options={"start": start})[1]["predicates"][0]


def go(sim, target, steps=20, grip=1, yaw=0):
    for _ in range(steps):
        yield np.array([*(12 * (target - sim.eef_position)).clip(-1, 1), 0, 0, yaw, grip])


def wait(steps=40):
    return [OPEN_AND_WAIT] * steps


def pull_drawer(pair):
    pair.qpos[pair.where()] = -0.11
    yield
    yield from go(pair.sim, [-0.01, -0.15, 1.2], 30)
    yield from go(pair.sim, [-0.01, -0.15, 1.105])
    yield from go(pair.sim, [-0.01, -0.07, 1.105], 30)


def push_drawer(pair):
    yield
    yield from go(pair.sim, [0, 0.02, 1.2], 25)
    yield from go(pair.sim, [0, 0.02, 1.113])
    yield from go(pair.sim, [0, -0.24, 1.113], 50)


def push_door(pair):
    yield
    hinge = np.array(pair.sim.data.joint(pair.first.joint).xanchor) + [0, 0, 0.08]
    arc = [hinge + 0.2 * np.array([np.cos(a), np.sin(a), 0]) for a in np.linspace(-2.1, 0, 8)]
    yield from go(pair.sim, arc[0] + UP, 25)
    for point in arc:
        yield from go(pair.sim, point, 10)


def turn_knob(sign):
    def script(pair):
        yield
        knob = np.array(pair.sim.data.joint(pair.first.joint).xanchor) + [0, 0, 0.03]
        yield from go(pair.sim, knob + UP, 16, -1, pair.qpos[pair.where()][0] / 1.8)
        yield from go(pair.sim, knob + UP, 15, -1)
        yield from go(pair.sim, knob, 20, -1)
        yield from go(pair.sim, knob, 10)
        yield from go(pair.sim, knob, 30, 1, 0.5 * sign)

    return script


def drop_and_push(height_m):
    def script(pair):
        pair.qpos[pair.where()] = pair.destination() + [0, 0, height_m]
        yield
        yield from wait()
        place = pair.sim.objects.position(pair.first.body)
        yield from go(pair.sim, place + [0, 0.02, 0.2], 25)
        yield from go(pair.sim, place + [0, 0.02, 0.02], 25)

    return script


# A script first changes the start, and then gives the actions.
CASES = {
    "open a drawer": ("libero_90/7", pull_drawer),
    "close a drawer": ("libero_90/0", push_drawer),
    "close a door": ("libero_90/33", push_door),
    "turnon": ("libero_90/20", turn_knob(1)),
    "turnoff": ("libero_90/39", turn_knob(-1)),
    "on, in a stack": ("libero_object/1", drop_and_push(0.03), "butter_1", "cream_cheese_1"),
    "on a fixture": ("libero_goal/4", drop_and_push(0.03)),
    "on the table": ("libero_90/69", drop_and_push(0.16)),
    "in a basket": ("libero_object/1", drop_and_push(0.13)),
    "in a drawer": ("libero_90/2", drop_and_push(0.06)),
}


@pytest.fixture(params=CASES.values(), ids=CASES)
def case(request):
    return Pair(request.param[0], *request.param[2:]), request.param[1]


def test_a_trajectory_in_which_it_turns_true(case):
    pair, actions = case[0], case[1](case[0])
    next(actions)
    flags, frozen, found = [pair.begin()], [], {}
    pair.stock.sim.reset()
    pair.stock.set_init_state(pair.flat(pair.qpos))
    joint = pair.sim.model.jnt_qposadr.tolist().index(pair.where()[0])
    taken = []
    for step in both.differences(pair.env, pair.stock, (taken.append(a) or a for a in actions)):
        found = both.worst([found, step])
        flags.append(pair.first.holds(pair.sim.objects))
        frozen.append(pair.sim.model.jnt_bodyid[joint] in pair.sim.frozen)
    assert not flags[0] and any(flags) and not found["success"]
    # It froze, and the arm woke it.
    assert (np.diff(np.array(frozen, int)) == -1).any()
    assert found["qpos"] < both.qpos_limit(
        found["qpos"], pair.env.task, pair.flat(pair.qpos), taken, quick=True
    )


def test_1000_states_near_its_threshold(case):
    pair, rng, flags = case[0], np.random.default_rng(0), []
    first, where = pair.first, pair.where()
    if isinstance(first, JointPast):
        values = first.threshold + rng.normal(size=(1000, 1)) * 10 ** rng.uniform(-9, -1, (1000, 1))
        values[0] = first.threshold
    else:
        reach = (
            [0.03, 0.03, 0.05]
            if isinstance(first, OnObject)
            else pair.sim.objects.region(first.site)[2]
        )
        if not isinstance(first, OnObject):
            reach = np.abs(pair.sim.objects.region(first.site)[1]) @ reach + [0, 0, 0.01]
            reach[2] += 0.1 * (first.kind == "on region" and not first.base)
        values = pair.destination() + rng.uniform(-1.2, 1.2, (1000, 3)) * reach
    for value in values:
        pair.qpos[where] = value
        pair.stock.set_state(pair.flat(pair.qpos))
        pair.stock.sim.forward()
        flags.append(pair.begin())
        assert flags[-1] == both.stock_predicates(pair.stock)[0]
    assert 50 < sum(flags) < 950
