"""Drive the end effector to a position."""

import math
from collections.abc import Iterator
from typing import Any, Protocol, SupportsFloat

import gymnasium
import numpy as np
from numpy.typing import ArrayLike

from viewshift.common.arrays import FloatArray
from viewshift.common.errors import BadValue
from viewshift.env.environment import Info, LiberoEnv, Observation
from viewshift.env.settings import Servo
from viewshift.geometry.camera import rotation
from viewshift.sim.simulator import Simulator, checked_numbers

FARTHEST_M = 5
_TURNED = 0.15
"""The hand has turned when no more than this is left, in an action's units: about 4°."""


class Arm(Protocol):
    """Anything that reports where its end effector is."""

    @property
    def eef_position(self) -> FloatArray:
        """Return the position in the world frame."""


def servo(
    arm: Arm, target: FloatArray, close: bool, settings: Servo, turn_deg: float | None = None
) -> Iterator[FloatArray]:
    """Yield actions until `arm` is at `target` or out of time. The caller applies each one.

    With `turn_deg`, a simulator's hand also turns about the vertical, to that far from its home.
    """
    for step in range(settings.max_steps):
        error, action = target - arm.eef_position, np.zeros(7)
        if turn_deg is not None:
            assert isinstance(arm, Simulator)
            axes = rotation(np.array([0, 0, 1.0]), turn_deg) @ arm.home_axes
            action[3:6] = arm.turn_towards(axes).clip(-1, 1)
        is_there = math.hypot(*error) < settings.tolerance_m and abs(action[5]) < _TURNED
        if step >= settings.min_steps and is_there:
            return
        action[:3] = (error / settings.full_speed_error_m).clip(-1, 1)
        action[6] = 1 if close else -1
        yield action


class FollowTargets(gymnasium.Wrapper[Observation, ArrayLike, Observation, ArrayLike]):
    """Takes targets in place of actions, and servos to each.

    A target is x, y and z in the world frame in metres, and a number above 0 to close the gripper.
    A fifth number turns the hand to that many degrees from home, anticlockwise as seen from above.
    One `step` lasts until the hand is there, the servo's time is up, or the episode ends. It
    returns what the last control step did.

    Args:
        env: An environment from `viewshift.make`, wrapped or not.
        settings: The servo's gain, tolerance, and least and most control steps a target.
    """

    def __init__(self, env: gymnasium.Env[Any, Any], settings: Servo | None = None) -> None:
        super().__init__(env)
        assert isinstance(env.unwrapped, LiberoEnv)
        self._sim, self._settings = env.unwrapped.sim, settings or Servo()
        self.action_space = gymnasium.spaces.Box(-FARTHEST_M, FARTHEST_M, (4,), np.float32)

    def step(self, action: ArrayLike) -> tuple[Observation, SupportsFloat, bool, bool, Info]:
        """Servo to a target."""
        target = checked_numbers(action, 5 if np.size(action) == 5 else 4)
        if np.abs(target[:3]).max() > FARTHEST_M:
            raise BadValue(f"a target is in metres, within ±{FARTHEST_M}, and this one is {target}")
        for move in servo(self._sim, target[:3], target[3] > 0, self._settings, *target[4:]):
            _, _, terminated, truncated, _ = result = self.env.step(move)
            if terminated or truncated:
                break
        return result
