"""The paper's policy: image, robot state and task, through an MLP, to a chunk of targets."""

import torch
from torch import nn
from torch.nn import functional

from viewshift.policy.base import OPEN_WIDTH_M, Policy, mlp
from viewshift.policy.settings import Network
from viewshift.policy.tensors import Tensors

_FEATURES = 384
_CLIP_FEATURES = 512


class DirectPolicy(Policy):
    """Regresses world-frame positions and gripper logits for the next `chunk` frames."""

    low: torch.Tensor
    span: torch.Tensor
    task: torch.Tensor

    def __init__(self, network: Network, resolution: int, chunk: int) -> None:
        super().__init__(network, resolution)
        self.inputs += ["keypoint"] * network.keypoint
        width = 3 + 1 + _FEATURES + 2 * network.keypoint
        if self.backbone:
            fits = self.backbone.width == _FEATURES
            self.image_projection = (
                nn.Identity() if fits else nn.Linear(self.backbone.width, _FEATURES)
            )
            width += _FEATURES
        self.task_projection = nn.Linear(_CLIP_FEATURES, _FEATURES)
        self.head = mlp(width, network.hidden, chunk * 4)
        if not self.backbone:
            # PyTorch shrinks a layer's first weights by its number of inputs, and only these four
            # ever vary. Left so small, they keep the network too near linear to stop at the bowl.
            with torch.no_grad():
                self.head.get_parameter("0.weight")[:, :4] *= (width / 4) ** 0.5
        self.register_buffer("low", torch.zeros(3))
        self.register_buffer("span", torch.ones(3))
        self.register_buffer("task", torch.zeros(_CLIP_FEATURES))

    def adapt(self, columns: Tensors, task: torch.Tensor) -> None:
        """Take the task's embedding, and the [0, 1] bounds from the training samples."""
        positions = torch.cat([columns["targets"].flatten(0, 1), columns["eef_position"]])
        self.low.copy_(positions.amin(0))
        self.span.copy_(positions.amax(0) - self.low)
        self.task.copy_(task)

    def forward(self, batch: Tensors) -> Tensors:
        state = [(batch["eef_position"] - self.low) / self.span]
        state.append(batch["gripper_width"] / OPEN_WIDTH_M)
        if self.network.keypoint:
            state.append(batch["keypoint"] / self.resolution)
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
