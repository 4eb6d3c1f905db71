"""Drive the end effector to a position."""

import math
from collections.abc import Iterator
from typing import Protocol

import numpy as np

from viewshift.common.arrays import FloatArray
from viewshift.sim.settings import Servo


class Arm(Protocol):
    """Anything that reports where its end effector is."""

    @property
    def eef_position(self) -> FloatArray:
        """Return the position in the world frame."""


def servo(arm: Arm, target: FloatArray, close: bool, settings: Servo) -> Iterator[FloatArray]:
    """Yield actions until `arm` is at `target` or out of time. The caller applies each one."""
    for step in range(settings.max_steps):
        error = target - arm.eef_position
        if step >= settings.min_steps and math.hypot(*error) < settings.tolerance_m:
            return
        action = np.zeros(7)
        action[:3] = (error / settings.full_speed_error_m).clip(-1, 1)
        action[6] = 1 if close else -1
        yield action
