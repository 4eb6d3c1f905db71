"""What a policy answers to a query."""

from dataclasses import dataclass

import numpy as np

from viewshift.common.arrays import BoolArray, FloatArray


@dataclass(frozen=True)
class Chunk:
    """(n, 3) world positions to visit in turn, and whether to close the gripper on each leg."""

    targets: FloatArray
    close: BoolArray
    turns_deg: FloatArray | None = None
    """How far the hand is to be turned about the vertical, if the policy turns it."""

    @property
    def rows(self) -> FloatArray:
        """Return each target as `FollowTargets` takes it."""
        turns = [] if self.turns_deg is None else [self.turns_deg]
        return np.column_stack([self.targets, self.close, *turns])


@dataclass(frozen=True)
class Actions:
    """(n, 7) of LIBERO's actions, one a control step."""

    actions: FloatArray
    absolute: bool = False
    """Whether they give the grip's pose, and not a move."""


Plan = Chunk | Actions
