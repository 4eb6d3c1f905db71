"""The paper's policy: image, robot state and task, through an MLP, to a chunk of targets."""

from typing import Self

import torch
from torch import nn
from torch.nn import functional

from viewshift.policy.backbone import Backbone
from viewshift.policy.settings import Network
from viewshift.policy.tensors import Tensors

_FEATURES = 384
_CLIP_FEATURES = 512
_OPEN_WIDTH_M = 0.08


class Policy(nn.Module):
    """Predicts world-frame positions and gripper logits for the next `chunk` frames."""

    low: torch.Tensor
    span: torch.Tensor
    task: torch.Tensor

    def __init__(self, network: Network, resolution: int, chunk: int) -> None:
        super().__init__()
        self._network, self._resolution = network, resolution
        self.inputs = ["eef_position", "gripper_width"]
        self.backbone = Backbone(network.backbone, resolution) if network.backbone else None
        width = 3 + 1 + _FEATURES + 2 * network.keypoint
        if self.backbone:
            self.inputs += ["image", "keypoint"] if network.keypoint else ["image"]
            self.backbone.requires_grad_(not network.frozen)
            fits = self.backbone.width == _FEATURES
            self.image_projection = (
                nn.Identity() if fits else nn.Linear(self.backbone.width, _FEATURES)
            )
            width += _FEATURES
        self.task_projection = nn.Linear(_CLIP_FEATURES, _FEATURES)
        self.head = nn.Sequential(
            nn.Linear(width, network.hidden),
            nn.GELU(),
            nn.Linear(network.hidden, network.hidden),
            nn.GELU(),
            nn.Linear(network.hidden, chunk * 4),
        )
        self.register_buffer("low", torch.zeros(3))
        self.register_buffer("span", torch.ones(3))
        self.register_buffer("task", torch.zeros(_CLIP_FEATURES))

    @property
    def needs(self) -> str:
        """Return the most that the policy relies on. Projecting the keypoint takes calibration."""
        if self._network.keypoint:
            return "calibration"
        return "image" if self.backbone else "nothing"

    def adapt(self, columns: Tensors, task: torch.Tensor) -> None:
        """Take the task's embedding, and the [0, 1] bounds from the training samples."""
        positions = torch.cat([columns["targets"].flatten(0, 1), columns["eef_position"]])
        self.low.copy_(positions.amin(0))
        self.span.copy_(positions.amax(0) - self.low)
        self.task.copy_(task)

    def train(self, mode: bool = True) -> Self:
        super().train(mode)
        if self.backbone and self._network.frozen:
            self.backbone.eval()
        return self

    def forward(self, batch: Tensors) -> Tensors:
        """Return `targets` (B, chunk, 3) in metres and `close` (B, chunk) as logits."""
        state = [(batch["eef_position"] - self.low) / self.span]
        state.append(batch["gripper_width"] / _OPEN_WIDTH_M)
        if self._network.keypoint:
            state.append(batch["keypoint"] / self._resolution)
        seen = self.backbone(batch["image"]).float() if self.backbone else None
        # bf16 would round a target by a millimetre.
        with torch.autocast(self.low.device.type, enabled=False):
            parts = [4 * torch.cat(state, 1) - 2]
            parts.append(self.task_projection(self.task).expand(len(parts[0]), -1))
            if seen is not None:
                parts.append(self.image_projection(seen))
            chunk = self.head(torch.cat(parts, 1)).unflatten(1, (-1, 4))
        return {"targets": self.low + (chunk[..., :3] + 0.5) * self.span, "close": chunk[..., 3]}

    def loss(self, batch: Tensors, gripper_weight: float) -> torch.Tensor:
        """Return L1 on the normalised positions plus weighted cross-entropy on the gripper."""
        predicted = self(batch)
        position = ((predicted["targets"] - batch["targets"]) / self.span).abs().mean()
        gripper = functional.binary_cross_entropy_with_logits(predicted["close"], batch["close"])
        total: torch.Tensor = position + gripper_weight * gripper
        return total
