"""Find points in a frame: each on a heatmap of its own, to a fraction of a pixel."""

from typing import NamedTuple

import torch
from torch import nn
from torch.nn import functional

from viewshift.policy.backbone import Backbone
from viewshift.policy.heatmaps import STRIDE, cell_pixels, merged, pyramid, view_head

_FEATURES = 96
_LABEL_WIDTH_CELLS = 0.5
_SHARPEST_PX = 0.1


class Heatmaps(NamedTuple):
    """What each of N cells says of each of M points."""

    logits: torch.Tensor
    """(B, M, N + 1). The last stands for a point that is not in the frame."""
    guesses: torch.Tensor
    """(B, M, N, 2) pixels."""
    spreads: torch.Tensor
    """(B, M, N) the expected error of each guess along one axis, in pixels."""
    cells: torch.Tensor
    """(N, 2) the cells' own pixels."""

    def evidence(self) -> torch.Tensor:
        """Return (B, M, N, 4), which may be summed over frames from one camera."""
        chances = self.logits.softmax(-1)[..., :-1, None]
        weights = chances / self.spreads[..., None] ** 2
        return torch.cat([chances, weights, weights * self.guesses], -1)

    def loss(self, pixels: torch.Tensor, resolution: int) -> torch.Tensor:
        """Return the mean loss for the points at (B, M, 2) `pixels`, NaN where there is none."""
        shown = ((pixels >= 0) & (pixels < resolution)).all(-1, keepdim=True)
        pixels = torch.where(shown, pixels, 0)[..., None, :]
        distance = (self.cells - pixels).square().sum(-1) / (_LABEL_WIDTH_CELLS * STRIDE) ** 2
        near = (-distance / 2).softmax(-1) * shown
        label = torch.cat([near, ~shown], -1)
        miss = (self.guesses - pixels).abs().mean(-1)
        doubt = miss.detach() / self.spreads + self.spreads.log()
        found = (label.xlogy(label) - label * self.logits.log_softmax(-1)).sum()
        return (found + (near * (miss + 0.1 * doubt)).sum()) / shown.sum().clamp(min=1)


def strongest(
    evidence: torch.Tensor, cells: torch.Tensor
) -> tuple[torch.Tensor, torch.Tensor, torch.Tensor]:
    """Return each point's (..., 2) pixel, the chance that it lies near there, and its spread."""
    peak = cells[evidence[..., 0].argmax(-1)]
    near = (cells - peak[..., None, :]).abs().amax(-1, keepdim=True) < 1.5 * STRIDE
    chance, weight, weighted = torch.split((evidence * near).sum(-2), [1, 1, 2], -1)
    # The exporter would drop the addition of so small a number.
    chance, weight = chance.clamp(min=1e-12), weight.clamp(min=1e-12)
    return weighted / weight, chance, (chance / weight).sqrt()


class Spotter(nn.Module):
    """Gives a heatmap for each of some points, and from the whole frame a box's eight corners."""

    def __init__(self, backbone: Backbone, points: int) -> None:
        super().__init__()
        self.stages, widths = pyramid(backbone, 2)
        self.laterals = nn.ModuleList(nn.Conv2d(width, _FEATURES, 1) for width in widths)
        self.mix = nn.Sequential(
            nn.ReLU(), nn.Conv2d(_FEATURES, _FEATURES, 3, padding=1), nn.ReLU()
        )
        self.maps = nn.Linear(_FEATURES, 4 * points)
        self.view = view_head(widths[-1])

    def forward(self, features: list[torch.Tensor]) -> tuple[Heatmaps, torch.Tensor]:
        """Return the heatmaps, and the (B, 8, 2) corners' moves in quarters of the frame."""
        mixed = self.mix(merged(self.laterals, features)).float()
        with torch.autocast(mixed.device.type, enabled=False):
            maps = self.maps(mixed.flatten(2).mT).unflatten(-1, (-1, 4)).transpose(1, 2)
            moves = self.view(features[-1].float()).unflatten(1, (8, 2))
        cells, logits = cell_pixels(mixed), functional.pad(maps[..., 0] - 5, (0, 1))
        spreads = _SHARPEST_PX + functional.softplus(maps[..., 3])
        return Heatmaps(logits, cells + maps[..., 1:3] * STRIDE, spreads, cells), moves
