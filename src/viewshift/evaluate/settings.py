"""Settings of an episode and of its scoring."""

from typing import Annotated

from pydantic import Field

from viewshift.common.settings import Settings
from viewshift.sim.settings import Servo

Distance = Annotated[float, Field(gt=0, le=0.5)]


class Rollout(Settings):
    """How an episode runs and when it ends."""

    servo: Servo = Servo()
    max_steps: Annotated[int, Field(ge=1, le=10_000)] = 600
    release_steps: Annotated[int, Field(ge=0, le=1000)] = 40
    lift_m: Distance = 0.02


class FailureRules(Settings):
    """How far from the right grasp the gripper may close, sideways and upwards."""

    aim_m: Distance = 0.02
    height_m: Distance = 0.02
