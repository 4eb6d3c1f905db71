"""Settings of the network and its training."""

from typing import Annotated, Literal, Self

from pydantic import BeforeValidator, Field, model_validator

from viewshift.common.settings import Settings

BACKBONE_PATTERN = r"[A-Za-z0-9][A-Za-z0-9_.-]*"
Backbone = Annotated[
    str,
    Field(pattern=f"^{BACKBONE_PATTERN}$"),
    BeforeValidator(lambda name: str(name).removeprefix("timm/")),
]
Rate = Annotated[float, Field(gt=0, le=1)]
Part = Literal["hand", "memory", "neighbours", "backing_off"]
"""What a trained `follow` policy can be made to do without."""


class Network(Settings):
    """The policy's architecture. With no `backbone` it is blind."""

    backbone: Backbone | None = "resnet18.tv_in1k"
    head: Literal["direct", "locate", "follow", "act"] = "direct"
    calibrated: bool = False
    frozen: bool = False
    keypoint: bool = False
    hidden: Annotated[int, Field(ge=1, le=8192)] = 512

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        if not self.backbone and (self.keypoint or self.head in ("locate", "act")):
            raise ValueError(f"{'`keypoint`' if self.keypoint else self.head} needs a backbone")
        if self.keypoint and self.head != "direct" or self.calibrated and self.head != "locate":
            raise ValueError(
                "`keypoint` goes with head: direct, and `calibrated` with head: locate"
            )
        if self.head == "act" and self.hidden % 8:
            raise ValueError("act has 8 heads of attention, so `hidden` must be a multiple of 8")
        return self

    @property
    def is_told(self) -> bool:
        """Return whether the policy reads its instruction and turns the hand."""
        return self.head in ("follow", "act")


class Training(Settings):
    """AdamW under a one-cycle schedule."""

    steps: Annotated[int, Field(ge=1, le=10_000_000)] = 600
    batch_size: Annotated[int, Field(ge=2, le=4096)] = 32
    learning_rate: Rate = 1e-3
    backbone_learning_rate: Rate = 3e-4
    weight_decay: Annotated[float, Field(ge=0, le=1)] = 1e-4
    gripper_weight: Annotated[float, Field(gt=0)] = 0.1
    checkpoints: Annotated[int, Field(ge=1, le=20)] = 1
    precision: Literal["auto", "fp32"] = "auto"
    threads: Annotated[int, Field(ge=1, le=256)] = 1

    def checkpoint_step(self, number: int) -> int:
        """Return the step after which checkpoint `number`, counted from 1, is kept."""
        return -(-self.steps * number // self.checkpoints)
