"""Choose how to turn the hand for a grasp, so that it clears the object's neighbours."""

import torch
from torch import nn
from torch.nn import functional

from viewshift.policy.base import mlp

TURNS_DEG = torch.arange(-90.0, 91, 15)
_HIDDEN, _KIND_FEATURES, _NEAR_M = 48, 6, 0.1


class Turner(nn.Module):
    """Scores each turn: how usual it is for the object, less a cost for each neighbour."""

    def __init__(self, kinds: int) -> None:
        super().__init__()
        self.habits = nn.Parameter(torch.zeros(kinds, len(TURNS_DEG)))
        self.kinds = nn.Parameter(0.3 * torch.randn(kinds, _KIND_FEATURES))
        self.cost = mlp(2 + 2 * _KIND_FEATURES, _HIDDEN, 1)

    @torch.no_grad()
    def adapt(self, told: torch.Tensor, turns_deg: torch.Tensor) -> None:
        """Start from how often each instruction has each turn."""
        counts = torch.zeros_like(self.habits)
        counts.index_put_((told.long(), _nearest(turns_deg)), torch.tensor(1.0), accumulate=True)
        self.habits.copy_((counts / counts.sum(1, keepdim=True).clamp(min=1) + 1e-3).log())

    def forward(
        self, meaning: torch.Tensor, places: torch.Tensor, chances: torch.Tensor
    ) -> torch.Tensor:
        """Return each turn's logit, for K objects at (B, K, 3) `places` with those `chances`."""
        away = (places - meaning[:, None] @ places)[..., None, :2] / _NEAR_M
        angles = TURNS_DEG.to(places.device).deg2rad()
        (x, y), cos, sin = away.unbind(-1), angles.cos(), angles.sin()
        # The hand is the same on both sides, in each direction.
        beside = torch.stack([cos * x + sin * y, cos * y - sin * x], -1).abs() - 1
        kinds = (meaning @ self.kinds)[:, None, None], self.kinds[:, None]
        pairs = torch.cat([beside, *(k.expand(*beside.shape[:-1], -1) for k in kinds)], -1)
        costs = functional.softplus(4 * self.cost(pairs)[..., 0])
        return meaning @ self.habits - (costs * (chances * (1 - meaning))[..., None]).sum(1)

    def loss(
        self, meaning: torch.Tensor, places: torch.Tensor, turns_deg: torch.Tensor
    ) -> torch.Tensor:
        """Return the cross-entropy, for `places` that are NaN where there is no such object."""
        logits = self(meaning, places.nan_to_num(), places[..., 0].isfinite().float())
        return functional.cross_entropy(logits, _nearest(turns_deg))


def _nearest(turns_deg: torch.Tensor) -> torch.Tensor:
    return (turns_deg[:, None] - TURNS_DEG.to(turns_deg.device)).abs().argmin(1)
