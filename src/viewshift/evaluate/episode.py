"""One closed-loop episode, scored as miss, grasp or place."""

from collections.abc import Callable

import numpy as np

from viewshift.common.arrays import FloatArray
from viewshift.evaluate.plans import Chunk, Plan, Steps
from viewshift.evaluate.records import Outcome, Score, Trace
from viewshift.evaluate.settings import Rollout
from viewshift.sim.goal import Goal
from viewshift.sim.simulator import Simulator


def run_episode(
    sim: Simulator,
    query: Callable[[], Plan],
    rollout: Rollout,
    before_step: Callable[[], None] = lambda: None,
) -> tuple[Score, Trace]:
    """Follow the plans that `query` gives, each to its end, from the state that `sim` is in."""
    goal = Goal(sim)
    lifted_height = goal.bowl_position[2] + rollout.lift_m
    rows = [(sim.qpos, sim.eef_position, goal.bowl_position, False, False, sim.eef_position)]
    query_steps: list[int] = []
    targets: list[list[FloatArray]] = []

    def actions() -> Steps:
        while True:
            plan = query()
            query_steps.append(len(rows) - 1)
            targets.append(list(plan.targets) if isinstance(plan, Chunk) else [])
            for action, target in plan.steps(sim, rollout.servo):
                if not isinstance(plan, Chunk):
                    targets[-1].append(target)
                yield action, target

    placed_at, released, limit = 0, False, rollout.max_steps
    for step, (action, target) in enumerate(actions(), start=1):
        before_step()
        sim.step(action)
        bowl = goal.bowl_position
        lifted = bowl[2] >= lifted_height and goal.fingers_on_bowl() == 2
        rows.append((sim.qpos, sim.eef_position, bowl, action[6] > 0, lifted, target))
        if not placed_at and goal.placed():
            placed_at, limit = step, step + rollout.release_steps
        if placed_at:
            released = goal.placed() and goal.fingers_on_bowl() == 0 and goal.bowl_at_rest()
        if released or step >= limit:
            break

    qpos, *columns = map(np.array, zip(*rows, strict=True))
    longest = max(map(len, targets))
    padded = np.array([aims + aims[-1:] * (longest - len(aims)) for aims in targets])
    trace = Trace(qpos.astype(np.float32), *columns, np.array(query_steps), padded)  # type: ignore[call-arg]
    outcome: Outcome = "place" if placed_at else "grasp" if trace.lifted.any() else "miss"
    return Score(outcome, released, placed_at or step), trace
