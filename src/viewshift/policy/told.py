"""What the policies share that are told their task, and that turn the hand."""

import torch

from viewshift.policy.base import OPEN_WIDTH_M, Policy
from viewshift.policy.settings import Network
from viewshift.policy.tensors import Tensors

_CLIP_FEATURES = 512
_EMPTY_WIDTH_M, _FINGER_M_PER_S = 0.004, 0.03
FINGER_FEATURES = 3


class ToldPolicy(Policy):
    """Takes `instruction`, a CLIP embedding, and also returns `turns_deg` (B, n) for the hand."""

    sentences: torch.Tensor
    reader: torch.Tensor

    def __init__(self, network: Network, resolution: int, sentences: int) -> None:
        super().__init__(network, resolution)
        self.inputs += ["eef_quaternion", "gripper_qvel", "instruction"]
        self.register_buffer("sentences", torch.zeros(sentences, _CLIP_FEATURES))
        self.register_buffer("reader", torch.zeros(_CLIP_FEATURES, sentences))

    def adapt(self, columns: Tensors, task: torch.Tensor) -> None:
        """Take the embeddings of the instructions, a row each."""
        self.sentences.copy_(task)
        self.reader.copy_(torch.linalg.pinv(task.double()))

    def first_inputs(self, batch: Tensors) -> Tensors:
        return super().first_inputs(batch) | {"instruction": self._told(batch)}

    def meaning(self, batch: Tensors) -> torch.Tensor:
        """Return the instruction as a (B, K) mixture of the K that were learnt.

        CLIP puts a suite's sentences so close together that a network is slow to tell them apart.
        """
        told = batch["instruction"] if "instruction" in batch else self._told(batch)
        with torch.autocast(told.device.type, enabled=False):
            return told @ self.reader

    def _told(self, batch: Tensors) -> torch.Tensor:
        return self.sentences[batch["told"].long()]


def hand_axes(quaternion: torch.Tensor) -> tuple[torch.Tensor, torch.Tensor]:
    """Return the cosine and sine of the hand's turn, and the (B, 3) direction of its fingers."""
    x, y, z, w = quaternion.unbind(-1)
    heading = torch.stack([1 - 2 * (y * y + z * z), 2 * (x * y + w * z)], -1)
    down = torch.stack([2 * (x * z + w * y), 2 * (y * z - w * x), 1 - 2 * (x * x + y * y)], -1)
    return heading, down


def finger_features(batch: Tensors) -> torch.Tensor:
    """Return the gripper's width, whether anything is in it, and whether it opens or closes."""
    width, speed = batch["gripper_width"], batch["gripper_qvel"][:, :1]
    filled = 2 * torch.tanh(width / _EMPTY_WIDTH_M) - 1
    return torch.cat([4 * width / OPEN_WIDTH_M - 2, filled, torch.tanh(speed / _FINGER_M_PER_S)], 1)
