"""A policy that first locates the grasp and the release, then moves relative to them."""

from typing import Any

import torch
from torch.nn import functional

from viewshift.data.rim import BASE_X_M, OVERSHOOT_M, REACH_M
from viewshift.policy.base import OPEN_WIDTH_M, Policy, mlp
from viewshift.policy.locator import EVENTS, Locator
from viewshift.policy.settings import Network
from viewshift.policy.tensors import Tensors

_REACH_M = 0.1
_TARGETS_PER_LOOK = 2
# How much of its weight an earlier sighting keeps at each query: the bowl may move, the plate not.
_KEPT = 0.3, 0.9
_OPEN_SHARE = 0.9
_NOISY_COPIES = 8
_DETOUR_M, _JITTER_M = 0.04, 0.002


def _within_reach(places: torch.Tensor, reach_squared: torch.Tensor) -> torch.Tensor:
    """Draw a grasp beyond the arm's reach back along x, and the release with it."""
    x, y = places[:, :1].unbind(-1)
    excess = (x - BASE_X_M - (reach_squared - y**2).clamp(min=0).sqrt()).clamp(min=0)
    return places - torch.stack([excess, torch.zeros_like(excess)], -1)


def _add_reach(policy: Policy, state: Tensors, prefix: str, *_: Any) -> None:
    """Migrate weights stored before 0.2.1, which all kept to the usual reach."""
    state.setdefault(f"{prefix}reach_squared", torch.tensor(REACH_M**2))


class LocatingPolicy(Policy):
    """The mover never sees pixels. It is trained on the demos' true events, apart from the locator.

    Memory holds each event's weighted mean sighting and its weight, to bridge occlusions.
    """

    memory_shape = EVENTS, 3
    reach_squared: torch.Tensor

    def __init__(self, network: Network, resolution: int, chunk: int) -> None:
        super().__init__(network, resolution)
        assert self.backbone
        self.inputs += ["memory", "camera_matrix"] if network.calibrated else ["memory"]
        self.locator = Locator(self.backbone, resolution, network.calibrated)
        self.mover = mlp(2 * 3 * EVENTS + 1, network.hidden, chunk * 4)
        self.register_buffer("reach_squared", torch.tensor(REACH_M**2))
        self.register_load_state_dict_pre_hook(_add_reach)  # type: ignore[no-untyped-call]

    def adapt(self, columns: Tensors, task: torch.Tensor) -> None:
        """Take the workspace from the demos, and their reach if it is beyond the usual one."""
        self.locator.adapt(columns)
        x, y = columns["events"][:, 0, :2].unbind(-1)
        farthest = torch.hypot(x - BASE_X_M, y).max()
        if farthest > REACH_M + OVERSHOOT_M:
            self.reach_squared.copy_(farthest**2)

    def forward(self, batch: Tensors) -> Tensors:
        places, confidence = self.locator(self._features(batch), batch)
        # Once the fingers close, the bowl moves with them, and the grasp stays where it was.
        is_open = (batch["gripper_width"] > _OPEN_SHARE * OPEN_WIDTH_M).float()
        known, weight = batch["memory"][..., :2], batch["memory"][..., 2:]
        looks = torch.stack([is_open, torch.ones_like(is_open)], 1)
        added = confidence**4 * torch.where(weight > 0, looks, 1) + 1e-9
        weight = weight * (1 - looks * (1 - weight.new_tensor(_KEPT)[:, None])) + added
        known = known + (places - known) * added / weight
        heights = self.locator.event_heights.expand(len(known), -1, -1)
        events = torch.cat([_within_reach(known, self.reach_squared), heights], -1)
        targets, close = self._move(events, batch["eef_position"], batch["gripper_width"])
        return {
            "targets": targets[:, :_TARGETS_PER_LOOK],
            "close": close[:, :_TARGETS_PER_LOOK],
            "next_memory": torch.cat([known, weight], -1),
        }

    def loss(self, batch: Tensors, gripper_weight: float) -> torch.Tensor:
        features = self._features(batch)
        with torch.autocast(features[0].device.type, enabled=False):
            return self.locator.loss(features, batch) + self._mover_loss(batch, gripper_weight)

    def _features(self, batch: Tensors) -> list[torch.Tensor]:
        assert self.backbone
        return [level.float() for level in self.backbone.maps(batch["image"], self.locator.stages)]

    def _move(
        self, events: torch.Tensor, position: torch.Tensor, width: torch.Tensor
    ) -> tuple[torch.Tensor, torch.Tensor]:
        away = (events - position[:, None]).flatten(1) / _REACH_M
        state = torch.cat([away, torch.tanh(6 * away), 4 * width / OPEN_WIDTH_M - 2], 1)
        chunk = self.mover(state).unflatten(1, (-1, 4))
        return position[:, None] + _REACH_M * chunk[..., :3], chunk[..., 3]

    def _mover_loss(self, batch: Tensors, gripper_weight: float) -> torch.Tensor:
        """Push the gripper off the demo's path, so that the mover learns the way back to it."""
        names = "events", "eef_position", "gripper_width", "targets", "close"
        copies = _NOISY_COPIES if self.training else 1
        events, position, width, targets, close = (
            batch[n].repeat_interleave(copies, 0) for n in names
        )
        if self.training:
            reach = _DETOUR_M * torch.rand_like(width) ** 2 * position.new_tensor([1, 1, 0])
            position = position + torch.randn_like(position) * (reach + _JITTER_M)
        predicted, logits = self._move(events, position, width)
        gripper = functional.binary_cross_entropy_with_logits(logits, close)
        return (predicted - targets).abs().mean() / _REACH_M + gripper_weight * gripper
