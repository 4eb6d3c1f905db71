"""What a policy answers to a query, and the control steps that carry it out."""

from collections.abc import Iterator
from dataclasses import dataclass

from viewshift.common.arrays import BoolArray, FloatArray
from viewshift.sim.servo import servo
from viewshift.sim.settings import Servo
from viewshift.sim.simulator import METRES_PER_UNIT, Simulator

Steps = Iterator[tuple[FloatArray, FloatArray]]
"""Actions, each with the position that it aims at. The caller applies each before the next."""


@dataclass(frozen=True)
class Chunk:
    """(n, 3) world positions to visit in turn, and whether to close the gripper on each leg."""

    targets: FloatArray
    close: BoolArray

    def steps(self, sim: Simulator, settings: Servo) -> Steps:
        """Servo to each target."""
        for target, close in zip(self.targets, self.close, strict=True):
            for action in servo(sim, target, close, settings):
                yield action, target


@dataclass(frozen=True)
class Actions:
    """(n, 7) of LIBERO's actions, one a control step."""

    actions: FloatArray

    def steps(self, sim: Simulator, settings: Servo) -> Steps:
        """Take each action as it is."""
        for action in self.actions:
            yield action, sim.eef_position + METRES_PER_UNIT * action[:3].clip(-1, 1)


Plan = Chunk | Actions
