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


class Network(Settings):
    """The policy's architecture. With no `backbone` it is blind."""

    backbone: Backbone | None = "resnet18.tv_in1k"
    head: Literal["direct", "locate"] = "direct"
    calibrated: bool = False
    frozen: bool = False
    keypoint: bool = False
    hidden: Annotated[int, Field(ge=1, le=8192)] = 512

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        if not self.backbone and (self.keypoint or self.head == "locate"):
            raise ValueError("a position in the image needs a backbone")
        if self.calibrated if self.head == "direct" else self.keypoint:
            raise ValueError(
                "`keypoint` goes with head: direct, and `calibrated` with head: locate"
            )
        return self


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
