"""Find where the gripper will close and open: as heatmaps, lifted from pixels to the table."""

import torch
from torch import nn

from viewshift.geometry.arena import TABLETOP
from viewshift.policy.backbone import Backbone
from viewshift.policy.heatmaps import STRIDE, cell_pixels, merged, pyramid, view_head
from viewshift.policy.planes import adjugate, project, square_to_quad
from viewshift.policy.tensors import Tensors

EVENTS = 2
_FEATURES = 64
_MARGIN_M = 0.10
_FLAT_HEIGHT_M = TABLETOP.surface_m + 0.01
_OFFSET_SCALE_M = 0.3
_LABEL_WIDTH_CELLS = 0.6


class Locator(nn.Module):
    """Each event has an anchor, which is what the heatmap marks: a point on a level plane.

    An anchor lies at a learnt offset from its event. Training draws it to the middle of the object,
    since that alone can be found from any side. The grasp's plane is at the demos' grasp height and
    the release's just above the table, where the surface to place on is seen.

    The planes' images are given by the corners of the demos' workspace. A calibrated policy
    projects them. An uncalibrated one predicts them from the frame.
    """

    corners: torch.Tensor
    usual_view: torch.Tensor
    event_heights: torch.Tensor

    def __init__(self, backbone: Backbone, resolution: int, calibrated: bool) -> None:
        super().__init__()
        self._resolution = resolution
        self.stages, widths = pyramid(backbone, 1 if calibrated else 2)
        self.laterals = nn.ModuleList(nn.Conv2d(width, _FEATURES, 1) for width in widths)
        self.mix = nn.Sequential(
            nn.ReLU(), nn.Conv2d(_FEATURES, _FEATURES, 3, padding=1), nn.ReLU()
        )
        self.maps = nn.Conv2d(_FEATURES, 3 * EVENTS, 1)
        self.offsets = nn.Parameter(torch.zeros(EVENTS, 2))
        self.view = None if calibrated else view_head(widths[-1])
        self.register_buffer("corners", torch.zeros(EVENTS, 4, 3))
        self.register_buffer("usual_view", torch.zeros(EVENTS, 4, 2))
        self.register_buffer("event_heights", torch.zeros(EVENTS, 1))

    def adapt(self, columns: Tensors) -> None:
        """Take the workspace and the events' heights from the training samples."""
        places = columns["events"][..., :2].flatten(0, 1)
        low, high = places.amin(0) - _MARGIN_M, places.amax(0) + _MARGIN_M
        self.event_heights.copy_(columns["events"][..., 2:].mean(0))
        self.corners[..., :2] = low + (high - low) * torch.tensor([[0, 0], [1, 0], [0, 1], [1, 1]])
        self.corners[0, :, 2], self.corners[1, :, 2] = self.event_heights[0], _FLAT_HEIGHT_M
        self.usual_view.copy_(self._project_corners(columns["camera_matrix"]).mean(0))

    def forward(
        self, features: list[torch.Tensor], batch: Tensors
    ) -> tuple[torch.Tensor, torch.Tensor]:
        """Return the events' (B, 2, 2) world x and y, and a (B, 2, 1) confidence from 0 to 1."""
        logits, guesses, cells = self._heatmaps(features)
        view = (
            self._guess_view(features)
            if self.view
            else self._project_corners(batch["camera_matrix"])
        )
        to_workspace = adjugate(square_to_quad(view / self._resolution))
        chances = self._within(logits, guesses, to_workspace).softmax(-1)
        near_peak = (cells - cells[chances.argmax(-1)][..., None, :]).abs().amax(-1) < 1.5 * STRIDE
        weights = (chances * near_peak)[..., None]
        confidence = weights.sum(-2)
        pixel = (weights * guesses).sum(-2) / confidence
        share = project(pixel[..., None, :] / self._resolution, to_workspace)[..., 0, :].clamp(0, 1)
        low, high = self.corners[:, 0, :2], self.corners[:, 3, :2]
        return low + share * (high - low) - _OFFSET_SCALE_M * self.offsets, confidence

    def loss(self, features: list[torch.Tensor], batch: Tensors) -> torch.Tensor:
        """Return the loss on the anchors that are in view and still ahead, and on the view."""
        logits, guesses, cells = self._heatmaps(features)
        places = batch["events"][..., :2] + _OFFSET_SCALE_M * self.offsets
        anchors = torch.cat([places, self.corners[:, 0, 2:].expand(len(places), -1, -1)], -1)
        pixels = project(anchors, batch["camera_matrix"])[..., None, :]
        counts = batch["pending"] * ((pixels >= 0) & (pixels < self._resolution)).all(-1)[..., 0]
        distance = (cells - pixels).square().sum(-1) / (_LABEL_WIDTH_CELLS * STRIDE) ** 2
        label = (-distance / 2).softmax(-1).detach()
        miss = (guesses - pixels).abs().sum(-1) / STRIDE
        view = self._project_corners(batch["camera_matrix"]) / self._resolution
        # The label's own cells stay in, however they guess.
        logits = torch.where(
            label > 1e-3, logits, self._within(logits, guesses, adjugate(square_to_quad(view)))
        )
        each = (label * (2 * miss - logits.log_softmax(-1)) + label.xlogy(label)).sum(-1)
        total = ((each * counts).sum(0) / counts.sum(0).clamp(min=1)).mean()
        if self.view:
            error = self._guess_view(features) - self._project_corners(batch["view_matrix"])
            total = total + 4 * error.abs().mean() / STRIDE
        return total

    def _within(
        self, logits: torch.Tensor, guesses: torch.Tensor, to_workspace: torch.Tensor
    ) -> torch.Tensor:
        """Rule out the guesses beyond the workspace, where look-alikes and mirrored borders are."""
        inside = (project(guesses / self._resolution, to_workspace) - 0.5).abs().amax(-1) < 0.5
        return torch.where(inside, logits, logits - 20)

    def _heatmaps(
        self, features: list[torch.Tensor]
    ) -> tuple[torch.Tensor, torch.Tensor, torch.Tensor]:
        """Return N cells' logits (B, 2, N), guessed pixels (B, 2, N, 2) and own pixels (N, 2)."""
        maps = self.maps(self.mix(merged(self.laterals, features)))
        cells, maps = cell_pixels(maps), maps.flatten(2).unflatten(1, (EVENTS, 3)).transpose(-1, -2)
        return maps[..., 0], cells + maps[..., 1:] * STRIDE, cells

    def _project_corners(self, camera_matrix: torch.Tensor) -> torch.Tensor:
        return project(self.corners, camera_matrix[:, None])

    def _guess_view(self, features: list[torch.Tensor]) -> torch.Tensor:
        assert self.view
        change: torch.Tensor = self.view(features[-1]).unflatten(1, (EVENTS, 4, 2))
        return self.usual_view + change * self._resolution / 8
