"""A policy that follows its instruction: it finds the objects, and then moves relative to them."""

from collections.abc import Collection

import torch
from torch.nn import functional

from viewshift.policy.base import OPEN_WIDTH_M, mlp
from viewshift.policy.finder import Finder
from viewshift.policy.settings import Network, Part
from viewshift.policy.tensors import Tensors
from viewshift.policy.told import FINGER_FEATURES, ToldPolicy, finger_features, hand_axes
from viewshift.policy.turner import TURNS_DEG, Turner

_REACH_M, _TARGETS_PER_LOOK, _OPEN_SHARE = 0.1, 2, 0.9
_STILL_M, _BLAME = 0.003, 3
_CLUSTER_M, _MOST_PLACES = 0.025, 2000
_MOVER_ROWS, _TURNER_ROWS = 1024, 48
_DETOUR_M, _JITTER_M, _SIGHTING_M, _LEAST_SPREAD_M = 0.03, 0.0015, 0.006, 0.001


class FollowingPolicy(ToldPolicy):
    """With no backbone it is blind, and takes each object to be where it usually is.

    The turner and the mover never see pixels. They learn from rows of their own, which cost little.
    """

    usual: torch.Tensor
    usual_spreads: torch.Tensor
    offsets: torch.Tensor
    without: Collection[Part] = ()

    def __init__(self, network: Network, resolution: int, chunk: int, sentences: int) -> None:
        super().__init__(network, resolution, sentences)
        self.inputs.append("memory")
        self.finder = self.backbone and Finder(self.backbone, resolution, sentences + 1)
        self.turner = Turner(sentences)
        width = 6 * 3 + FINGER_FEATURES + 1 + sentences
        self.mover = mlp(width, network.hidden, min(chunk, _TARGETS_PER_LOOK) * 4)
        self._sizes = [
            len(TURNS_DEG),
            len(TURNS_DEG),
            5,
            *(self.finder.sizes if self.finder else ()),
        ]
        self.memory_shape = (sum(self._sizes),)
        self.register_buffer("usual", torch.zeros(sentences + 1, 3))
        self.register_buffer("usual_spreads", torch.ones(sentences + 1, 3))
        self.register_buffer("offsets", torch.zeros(sentences, 2 * 3))
        self._rows: Tensors = {}
        self._firsts: Tensors = {}

    @property
    def needs(self) -> str:
        return "simulator" if self.backbone else "nothing"

    def adapt(self, columns: Tensors, task: torch.Tensor) -> None:
        """Take where each object usually stands, and where it is grasped and let go."""
        super().adapt(columns, task)
        self._rows = columns
        self._firsts = firsts = {name: rows[columns["step"] == 0] for name, rows in columns.items()}
        named, told = firsts["named"], firsts["told"].long()
        for number in range(len(self.usual)):
            own = named[told == number] if number in told else named
            self.usual[number] = _commonest(own[:, number])
        spreads = (named - self.usual).square().nanmean(0).nan_to_num(1)
        self.usual_spreads.copy_((spreads + _LEAST_SPREAD_M**2).sqrt())
        offsets = firsts["events"] - torch.stack([named[range(len(told)), told], named[:, -1]], 1)
        for number in range(len(self.offsets)):
            own = offsets[told == number] if number in told else offsets
            self.offsets[number] = own.median(0).values.flatten()
        self.turner.adapt(told, firsts["grasp_turn_deg"])
        if self.finder:
            self.finder.adapt(firsts)

    def forward(self, batch: Tensors) -> Tensors:
        meaning, position = self.meaning(batch), batch["eef_position"]
        scores, blame, last_pose, *sights = torch.split(batch["memory"], self._sizes, 1)
        # Once the fingers close, the object moves with them, and the grasp stays where it was.
        is_open = (batch["gripper_width"] > _OPEN_SHARE * OPEN_WIDTH_M).float()
        places, chances = self.usual.expand(len(meaning), -1, -1), 0 * meaning
        if self.finder:
            looks = functional.pad(is_open.expand_as(meaning), (0, 1), value=1)
            given = self._features(batch), batch, sights, looks, self.usual, self.usual_spreads
            places, chances, sights = self.finder(*given, self.without)
        objects, present = places[:, :-1], chances[:, : meaning.shape[1]]
        present = present * float("neighbours" not in self.without)
        scores = scores + is_open * self.turner(meaning, objects, present).softmax(1)
        turns_deg = TURNS_DEG.to(scores.device)
        turn_deg = turns_deg[(scores * (-blame).exp()).argmax(1)]
        events = torch.cat([meaning[:, None] @ objects, places[:, -1:]], 1)
        events = events + (meaning @ self.offsets).reshape(-1, 2, 3)
        targets, close = self._move(batch, meaning, events, turn_deg, position)

        # An open hand that gets nowhere rests on something. It backs off, and doubts that turn.
        pose = torch.cat([position, _REACH_M * hand_axes(batch["eef_quaternion"])[0]], 1)
        is_still = (pose - last_pose).square().sum(1, keepdim=True) < _STILL_M**2
        is_stuck = (
            is_open * (is_still & (close[:, -1:] < 0)) * float("backing_off" not in self.without)
        )
        blame = blame + is_stuck * _BLAME * (1 - (turns_deg - turn_deg[:, None]).abs() / 45).relu()
        retreat = position + position.new_tensor([0, 0, _REACH_M])
        return {
            "targets": torch.where(is_stuck[..., None] > 0, retreat[:, None], targets),
            "close": close,
            "turns_deg": turn_deg[:, None].expand_as(close),
            "next_memory": torch.cat([scores, blame, pose, *sights], 1),
        }

    def loss(self, batch: Tensors, gripper_weight: float) -> torch.Tensor:
        found = self.finder.loss(self._features(batch), batch) if self.finder else 0
        device = batch["targets"].device
        with torch.autocast(device.type, enabled=False):
            rows = _drawn(self._rows, _MOVER_ROWS, device) if self.training else batch
            total = found + self._mover_loss(rows, gripper_weight)
            if not self.training:
                return total
            rows = _drawn(self._firsts, _TURNER_ROWS, device)
            places = rows["named"][:, :-1] + _SIGHTING_M * torch.randn_like(rows["named"][:, :-1])
            return total + self.turner.loss(self.meaning(rows), places, rows["grasp_turn_deg"])

    def _features(self, batch: Tensors) -> list[torch.Tensor]:
        assert self.backbone and self.finder
        return self.backbone.maps(batch["image"], self.finder.spotter.stages)

    def _move(
        self,
        batch: Tensors,
        meaning: torch.Tensor,
        events: torch.Tensor,
        turn_deg: torch.Tensor,
        position: torch.Tensor,
    ) -> tuple[torch.Tensor, torch.Tensor]:
        away = (events - position[:, None]).flatten(1) / _REACH_M
        (cos, sin), turn = hand_axes(batch["eef_quaternion"])[0].unbind(1), turn_deg.deg2rad()
        to_turn = torch.tanh(4 * (turn.sin() * cos - turn.cos() * sin).abs())[:, None]
        state = [away, torch.tanh(4 * away), torch.tanh(12 * away[:, :3]), to_turn, meaning]
        state.append((position - self.usual.mean(0)) / (2 * _REACH_M))
        chunk = self.mover(torch.cat([*state, finger_features(batch)], 1)).unflatten(1, (-1, 4))
        return position[:, None] + _REACH_M * chunk[..., :3], 4 * chunk[..., 3]

    def _mover_loss(self, rows: Tensors, gripper_weight: float) -> torch.Tensor:
        """Push the gripper off the demo's path, so that the mover learns the way back to it."""
        position, meaning = rows["eef_position"], self.meaning(rows)
        grasp = rows["grasp"] + functional.pad(meaning @ self.offsets[:, :2], (0, 1))
        events = torch.stack([grasp, rows["events"][:, 1]], 1)
        if self.training:
            room = ((events - position[:, None]).norm(dim=-1).amin(1) / _REACH_M).clamp(0.2, 1)
            detour = (_DETOUR_M * room * torch.rand_like(room) ** 2)[:, None]
            spread = detour * position.new_tensor([1, 1, 0.2]) + _JITTER_M
            position = position + torch.randn_like(position) * spread
        targets, logits = self._move(rows, meaning, events, rows["grasp_turn_deg"], position)
        wanted, close = (rows[name][:, :_TARGETS_PER_LOOK] for name in ("targets", "close"))
        gripper = functional.binary_cross_entropy_with_logits(logits, close)
        return (targets - wanted).abs().mean() / _REACH_M + gripper_weight * gripper


def _commonest(places: torch.Tensor) -> torch.Tensor:
    """Return the middle of the densest cluster of (n, 3) places, some of which may be NaN."""
    places = places[places[:, 0].isfinite()][:_MOST_PLACES]
    if not len(places):
        return torch.zeros(3)
    near = torch.cdist(places, places) < _CLUSTER_M
    return places[near[near.sum(1).argmax()]].mean(0)


def _drawn(columns: Tensors, count: int, device: torch.device) -> Tensors:
    rows = torch.randint(len(columns["told"]), (count,))
    return {name: values[rows].to(device) for name, values in columns.items()}
