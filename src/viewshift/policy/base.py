"""What the trainer and the exporter expect of a policy."""

from typing import Self

import torch
from torch import nn

from viewshift.policy.backbone import Backbone
from viewshift.policy.settings import Network
from viewshift.policy.tensors import Tensors

OPEN_WIDTH_M = 0.08


def mlp(inputs: int, hidden: int, outputs: int) -> nn.Sequential:
    """Return a perceptron with two hidden layers."""
    layers = nn.Linear(inputs, hidden), nn.Linear(hidden, hidden), nn.Linear(hidden, outputs)
    return nn.Sequential(layers[0], nn.GELU(), layers[1], nn.GELU(), layers[2])


class Policy(nn.Module):
    """Maps a batch of `inputs` to `targets` (B, n, 3) in metres and `close` (B, n) as logits.

    A policy that remembers takes the input `memory`, zero at first, and returns `next_memory`.
    """

    memory_shape: tuple[int, ...] = ()

    def __init__(self, network: Network, resolution: int) -> None:
        super().__init__()
        self.network, self.resolution = network, resolution
        self.inputs = ["eef_position", "gripper_width"]
        self.backbone = Backbone(network.backbone, resolution) if network.backbone else None
        if self.backbone:
            self.inputs.append("image")
            self.backbone.requires_grad_(not network.frozen)

    @property
    def needs(self) -> str:
        """Return the most that the policy's inputs rely on."""
        if {"keypoint", "camera_matrix"} & set(self.inputs):
            return "calibration"
        return "image" if self.backbone else "nothing"

    def train(self, mode: bool = True) -> Self:
        super().train(mode)
        if self.backbone and self.network.frozen:
            self.backbone.eval()
        return self

    def adapt(self, columns: Tensors, task: torch.Tensor) -> None:
        """Take what is constant from the training samples and the task's embedding."""
        raise NotImplementedError

    def first_inputs(self, batch: Tensors) -> Tensors:
        """Return the inputs that a cache does not hold, as they are at an episode's start."""
        return {"memory": torch.zeros(len(batch["targets"]), *self.memory_shape)}

    def loss(self, batch: Tensors, gripper_weight: float) -> torch.Tensor:
        """Return the batch's mean loss."""
        raise NotImplementedError
