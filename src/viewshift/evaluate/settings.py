"""Settings of an episode and of its scoring."""

import re
from typing import Annotated, Literal, Self

from pydantic import AfterValidator, BeforeValidator, Field, model_validator

from viewshift.common.plugins import Options, Reference
from viewshift.common.settings import Many, Name, Settings, UserPath
from viewshift.env.settings import Layout, Servo
from viewshift.geometry.grid import Disturbance, Starts
from viewshift.render.settings import FrameSize, Look, Resolution
from viewshift.tasks.catalogue import TaskId

Distance = Annotated[float, Field(gt=0, le=0.5)]
Withheld = Literal["image", "wrist_image", "instruction", "object"]
"""An input that a control row does not get as it is. With `object`, it is told of another."""
StepLimit = Annotated[int, Field(ge=1, le=10_000)]


class Conduct(Settings):
    """How an episode runs, whatever its length.

    Attributes:
        skip_reached: A target that the hand is already at takes no step.
        gripper: Which of a chunk's gripper commands goes with a target.
    """

    servo: Servo = Servo()
    skip_reached: bool = False
    gripper: Literal["own", "first", "last"] = "own"
    release_steps: Annotated[int, Field(ge=0, le=1000)] = 40
    lift_m: Distance = 0.02


class Rollout(Conduct):
    """How an episode runs and when it ends."""

    max_steps: StepLimit = 600


class Trial(Settings):
    """All that a cell's episodes depend on, apart from the policy and the pose."""

    task: TaskId = TaskId("libero_spatial", 0)
    starts: Starts = "test"
    first_start: int | None = None
    fixture_seed: int = 0
    episodes: int = 1
    disturbance: Disturbance = Disturbance()
    layout: Layout = Layout()
    rollout: Rollout = Rollout()
    render: Look | None = None
    withheld: Withheld | None = None


def _address(given: str) -> str:
    address = given if "://" in given else f"ws://{given}"
    if not re.fullmatch(r"wss?://[^\s/:][^\s]*", address):
        raise ValueError(f'write "ws://HOST:PORT", not "{given}"')
    return address


Address = Annotated[str, AfterValidator(_address)]
Count = Annotated[int, Field(ge=1)]


class Resources(Settings):
    """What a job needs for a policy of the user's. Memory comes on top of the simulator's."""

    threads: Count = 1
    mem_mb: Annotated[int, Field(ge=0)] = 2000
    gpu: Annotated[int, Field(ge=0)] = 0
    runtime: Count | None = None


_FOREIGN = {
    "class": {"api_key_variable", "image_size", "observation_params", "protocol", "timeout_s"},
    "protocol: openpi": {"options", "observation_params"},
    "protocol: vla-eval": {"options", "image_size", "replan_steps"},
}


class External(Settings):
    """A policy of the user's: a Python `class`, or a `server`."""

    class_: Annotated[Reference | None, Field(alias="class")] = None
    server: Address | None = None
    protocol: Literal["openpi", "vla-eval"] = "openpi"
    observation_params: Options = {}
    timeout_s: Annotated[float, Field(gt=0)] = 120
    api_key_variable: str | None = None
    checkpoint: UserPath | None = None
    options: Options = {}
    unwatched: Many[str] = ()
    version: Annotated[str | None, BeforeValidator(lambda v: v if v is None else str(v))] = None
    resolution: FrameSize | None = None
    image_size: Resolution = 224
    replan_steps: Count | None = None
    trained_at: Name | None = None
    cells_per_job: Count | None = None
    max_jobs: Count = 1
    resources: Resources = Resources()

    @model_validator(mode="after")
    def _one_kind(self) -> Self:
        if bool(self.class_) == bool(self.server):
            raise ValueError("give either `class` or `server`")
        kind = f"protocol: {self.protocol}" if self.server else "class"
        if given := _FOREIGN[kind] & self.model_fields_set:
            other = "server" if self.server and "options" in given else kind
            raise ValueError(f"`{min(given)}` does not go with `{other}`")
        if self.server and not (self.version or self.checkpoint):
            raise ValueError(
                "a server needs a `version` or a `checkpoint`, which tells when its model changes"
            )
        return self


class FailureRules(Settings):
    """How far from the right grasp the gripper may close, sideways and upwards."""

    aim_m: Distance = 0.02
    height_m: Distance = 0.02
