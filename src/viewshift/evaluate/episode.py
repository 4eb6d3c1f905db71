"""One closed-loop episode, recorded step by step, and scored as miss, grasp or place."""

from collections.abc import Callable
from typing import Any, SupportsFloat

import gymnasium
import numpy as np

from viewshift.common.arrays import FloatArray
from viewshift.env.environment import Info, LiberoEnv, Observation
from viewshift.env.servo import FollowTargets
from viewshift.evaluate.plans import Actions, Chunk, Plan
from viewshift.evaluate.records import Outcome, Score, Trace
from viewshift.evaluate.settings import Rollout
from viewshift.sim.simulator import METRES_PER_UNIT

_NOWHERE = np.full(3, np.nan)


class _Recorder(gymnasium.Wrapper[Observation, FloatArray, Observation, Any]):
    """Writes down each step from now on. After a success, it waits for the object to be let go."""

    def __init__(self, env: gymnasium.Env[Any, Any], rollout: Rollout) -> None:
        super().__init__(env)
        assert isinstance(env.unwrapped, LiberoEnv)
        self.base = env.unwrapped
        self.sim = sim = self.base.sim
        self._carried, self._rollout = sim.description.goal.carried, rollout
        self._lifted_height = self._object_position()[2] + rollout.lift_m
        self.aim = sim.eef_position
        """Where the next step is headed."""
        self.rows: list[tuple[Any, ...]] = []
        self.succeeded_at, self.released, self.over = 0, False, False
        self._note(False, sim.description.goal.check(sim.objects))

    def step(self, action: FloatArray) -> tuple[Observation, SupportsFloat, bool, bool, Info]:
        observation, reward, success, _, info = self.env.step(action)
        self._note(action[6] > 0, info["predicates"])
        steps, rollout = len(self.rows) - 1, self._rollout
        self.succeeded_at = self.succeeded_at or steps * success
        self.released = success and self._let_go()
        limit = (
            self.succeeded_at + rollout.release_steps if self.succeeded_at else rollout.max_steps
        )
        self.over = self.released or steps >= limit
        return observation, reward, self.released, steps >= limit, info

    def _object_position(self) -> FloatArray:
        return self.sim.objects.position(self._carried) if self._carried else _NOWHERE

    def _let_go(self) -> bool:
        body, objects = self._carried, self.sim.objects
        return not body or not objects.fingers_on(body) and objects.at_rest(body)

    def _note(self, closing: bool, predicates: tuple[bool, ...]) -> None:
        sim, body, position = self.sim, self._carried, self._object_position()
        lifted = body and position[2] >= self._lifted_height and sim.objects.fingers_on(body) == 2
        row = sim.qpos, sim.eef_position, position, closing, bool(lifted), self.aim, predicates
        self.rows.append(row)


def _follow(recorder: _Recorder, follower: FollowTargets, chunk: Chunk, rollout: Rollout) -> None:
    rows, before = chunk.rows, len(recorder.rows)
    if rollout.gripper != "own":
        rows[:, 3] = rows[0 if rollout.gripper == "first" else -1, 3]
    for number, row in enumerate(rows, 1):
        is_there = np.linalg.norm(row[:3] - recorder.sim.eef_position) < rollout.servo.tolerance_m
        # A chunk that took no step would be asked for again, for ever.
        is_due = number == len(rows) and len(recorder.rows) == before
        if not recorder.over and (is_due or not (rollout.skip_reached and is_there)):
            recorder.aim = row[:3]
            follower.step(row)


def _apply(recorder: _Recorder, plan: Actions) -> list[FloatArray]:
    """Take the actions, and return where each was headed."""
    aims = []
    for row in plan.actions:
        moved = recorder.sim.eef_position + METRES_PER_UNIT * row[:3].clip(-1, 1)
        recorder.aim = row[:3] if plan.absolute else moved
        aims.append(recorder.aim)
        recorder.step(row)
        if recorder.over:
            break
    return aims


def run_episode(
    env: gymnasium.Env[Any, Any], query: Callable[[], Plan], rollout: Rollout
) -> tuple[Score, Trace]:
    """Follow the plans that `query` gives, each to its end, from the state that `env` is in."""
    recorder = _Recorder(env, rollout)
    follower, sim = FollowTargets(recorder, rollout.servo), recorder.sim
    query_steps: list[int] = []
    targets: list[list[FloatArray]] = []
    while not recorder.over:
        plan = query()
        query_steps.append(len(recorder.rows) - 1)
        recorder.base.absolute_actions = isinstance(plan, Actions) and plan.absolute
        if isinstance(plan, Chunk):
            targets.append(list(plan.targets))
            _follow(recorder, follower, plan, rollout)
        else:
            targets.append(_apply(recorder, plan))

    qpos, *columns = map(np.array, zip(*recorder.rows, strict=True))
    longest = max(map(len, targets))
    padded = np.array([aims + aims[-1:] * (longest - len(aims)) for aims in targets])
    queries = np.array(query_steps), padded
    trace = Trace(qpos.astype(np.float32), *columns, *queries, sim.fixtures.poses)  # type: ignore[call-arg]
    success = recorder.succeeded_at
    outcome: Outcome = "place" if success else "grasp" if trace.lifted.any() else "miss"
    return Score(outcome, recorder.released, success or len(qpos) - 1), trace
