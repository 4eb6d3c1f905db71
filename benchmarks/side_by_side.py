"""One episode in our environment and in stock LIBERO's. The tests use this too."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from viewshift import LiberoEnv, TaskId
from viewshift.common.arrays import FloatArray
from viewshift.common.seeds import stream
from viewshift.tasks.goal import JointPast
from viewshift.tasks.settings import OPEN_AND_WAIT
from viewshift.tasks.stock import StockTask

READINGS = {
    "eef_position": "robot0_eef_pos",
    "eef_quaternion": "robot0_eef_quat",
    "gripper_qpos": "robot0_gripper_qpos",
    "gripper_qvel": "robot0_gripper_qvel",
    "joint_positions": "robot0_joint_pos",
    "joint_velocities": "robot0_joint_vel",
}
FRAMES = {"image": "agentview_image", "wrist_image": "robot0_eye_in_hand_image"}
STOCK_CAMERAS = "agentview", "robot0_eye_in_hand"
SEED, START, QPOS_LIMIT = 7, 3, 1e-6


def rummage(env: LiberoEnv, seed: int = SEED, start: int = START) -> list[FloatArray]:
    """Return 100 actions that go down to the goal's first object, close, lift, carry and open.

    The hand turns at random all the while. It often hits something, and seldom does the task.
    """
    env.reset(seed=seed, options={"start": start})
    sim, rng = env.sim, stream("rummage", str(env.task), seed)
    first = sim.description.goal.predicates[0]
    if isinstance(first, JointPast):
        goal = np.array(sim.data.joint(first.joint).xanchor) + [0, 0, 0.05]
    else:
        goal = sim.objects.position(first.body) + [0, 0.03, 0.02]
    up, away = np.array([0, 0, 0.15]), np.append(rng.uniform(-0.12, 0.12, 2), 0)
    legs = [(goal + up, -1)] * 25 + [(goal, -1)] * 20 + [(goal, 1)] * 12 + [(goal + up, 1)] * 13
    actions = []
    for target, grip in legs + [(goal + up + away, 1)] * 15 + [(goal + up + away, -1)] * 15:
        move = (12 * (target - sim.eef_position)).clip(-1, 1)
        actions.append(np.array([*move, *rng.normal(0, 0.15, 3), grip]))
        env.step(actions[-1])
    return actions


def begin_stock(stock: Any, state: FloatArray, seed: int = SEED, settle_steps: int = 10) -> Any:
    """Begin an episode as published evaluation scripts do, and return the observation."""
    stock.seed(seed)
    stock.reset()
    seen = stock.set_init_state(state)
    for _ in range(settle_steps):
        seen = stock.step(OPEN_AND_WAIT)[0]
    return seen


def differences(
    env: LiberoEnv, stock: Any, actions: Sequence[FloatArray], looks: Sequence[int] = ()
) -> Iterator[dict[str, float]]:
    """Step both, and yield the largest difference in each thing.

    At the steps in `looks`, that includes the frames, as a mean over their pixels from 0 to 255.
    """
    for step, action in enumerate(actions):
        set_looking(stock, step in looks)
        theirs, _, success, _ = stock.step(action)
        ours, _, terminated, _, info = env.step(action)
        found = {
            "qpos": np.abs(env.sim.qpos - stock.sim.data.qpos).max(),
            "success": float(
                (success, stock_predicates(stock)) != (terminated, info["predicates"])
            ),
        }
        found |= {name: np.abs(ours[name] - theirs[key]).max() for name, key in READINGS.items()}
        if step in looks:
            found |= frame_differences(env, theirs)
        yield found


def qpos_limit(
    found: float,
    task: TaskId,
    state: FloatArray,
    actions: Sequence[FloatArray],
    quick: bool = False,
) -> float:
    """Return the limit for a difference that was `found` over `actions` from a flat `state`.

    That is 1e-6, or where collisions are chaotic, ten times as far as LIBERO strays from itself
    over ten starts that are changed by 1e-12. A `quick` search ends once it is above `found`.
    """
    if found < QPOS_LIMIT:
        return QPOS_LIMIT

    def path(change: float, number: int) -> FloatArray:
        # A used environment would draw other fixtures from the same seed.
        stock, changed = StockTask(task).make_env(), state.copy()
        nq = stock.sim.model.nq
        changed[1 : 1 + nq] += change * stream("chaos", number).choice([-1, 1], nq)
        begin_stock(stock, changed, settle_steps=0)
        return np.array([stock.step(action) and stock.sim.data.qpos.copy() for action in actions])

    plain, limit = path(0, 0), 0.0
    for number in range(10):
        limit = max(limit, 10 * np.abs(path(1e-12, number) - plain).max())
        if quick and found < limit:
            break
    return limit


def stock_predicates(stock: Any) -> tuple[bool, ...]:
    """Return whether LIBERO holds each part of its goal true."""
    goal = stock.env.parsed_problem["goal_state"]
    return tuple(bool(stock.env._eval_predicate(state)) for state in goal)


def frame_differences(env: LiberoEnv, theirs: dict[str, Any]) -> dict[str, float]:
    """Return the mean difference of each camera's frame."""
    ours = env.observe(*FRAMES)
    return {n: np.abs(ours[n].astype(int) - theirs[k][::-1]).mean() for n, k in FRAMES.items()}


def set_looking(stock: Any, looking: bool) -> None:
    """Have LIBERO render, or skip that and leave the timing of its observations as it is."""
    if stock.env.use_camera_obs:
        if looking:
            vars(stock.sim).pop("render", None)
            stock.sim._render_context_offscreen.gl_ctx.make_current()
        else:
            stock.sim.render = lambda **_: np.zeros((1, 1, 3))


def worst(steps: Iterator[dict[str, float]]) -> dict[str, float]:
    """Return the largest of each kind of difference."""
    found: dict[str, float] = {}
    for step in steps:
        found |= {name: max(float(value), found.get(name, 0)) for name, value in step.items()}
    return found
