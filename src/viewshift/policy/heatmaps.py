"""The parts that both locating networks are built from."""

import torch
from torch import nn
from torch.nn import functional

from viewshift.common.errors import ViewshiftError
from viewshift.policy.backbone import Backbone

STRIDE = 8
"""The pixels from one cell of a heatmap to the next."""
_SUMMARY_SIDE, _SUMMARY_FEATURES = 7, 32


def pyramid(backbone: Backbone, levels: int) -> tuple[list[int], list[int]]:
    """Return the backbone's stages at STRIDE, twice that and so on, and their widths."""
    stages = {stage["reduction"]: (i, stage["num_chs"]) for i, stage in enumerate(backbone.stages)}
    strides = [STRIDE * 2**level for level in range(levels)]
    if not set(strides) <= set(stages):
        raise ViewshiftError("network.head: locate and follow need a convolutional backbone")
    return [stages[stride][0] for stride in strides], [stages[stride][1] for stride in strides]


def merged(laterals: nn.ModuleList, features: list[torch.Tensor]) -> torch.Tensor:
    """Return the sum of the levels, each through its lateral, at the size of the first."""
    size = features[0].shape[-2:]
    levels = [lateral(level) for lateral, level in zip(laterals, features, strict=True)]
    total: torch.Tensor = sum((functional.interpolate(up, size) for up in levels[1:]), levels[0])
    return total


def cell_pixels(maps: torch.Tensor) -> torch.Tensor:
    """Return the (N, 2) pixels of the cells of (B, C, h, w) maps."""
    sides = [torch.arange(side, device=maps.device) for side in maps.shape[-2:]]
    v, u = torch.meshgrid(sides, indexing="ij")
    return torch.stack([u, v], -1).flatten(0, 1).float() * STRIDE


class _Resize(nn.Module):
    """Bilinear resizing of square maps, as matrix products, whose gradient on a GPU repeats."""

    def forward(self, maps: torch.Tensor) -> torch.Tensor:
        basis = torch.eye(maps.shape[-1], device=maps.device)[None]
        weights = functional.interpolate(basis, _SUMMARY_SIDE, mode="linear")[0]
        return weights.T @ maps @ weights


def view_head(width: int) -> nn.Sequential:
    """Return a network from maps of that width to the pixels of eight points."""
    return nn.Sequential(
        nn.Conv2d(width, _SUMMARY_FEATURES, 1),
        nn.GELU(),
        _Resize(),
        nn.Flatten(),
        nn.Linear(_SUMMARY_FEATURES * _SUMMARY_SIDE**2, 256),
        nn.GELU(),
        nn.Linear(256, 8 * 2),
    )
