"""What a policy answers to a query."""

from dataclasses import dataclass

from viewshift.common.arrays import BoolArray, FloatArray


@dataclass(frozen=True)
class Chunk:
    """(n, 3) world positions to visit in turn, and whether to close the gripper on each leg."""

    targets: FloatArray
    close: BoolArray


@dataclass(frozen=True)
class Actions:
    """(n, 7) of LIBERO's actions, one a control step."""

    actions: FloatArray
    absolute: bool = False
    """Whether they give the grip's pose, and not a move."""


Plan = Chunk | Actions
