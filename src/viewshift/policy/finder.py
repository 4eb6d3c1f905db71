"""Where the objects are in the world, from the frames of a camera whose pose is not known."""

import itertools
import math
from collections.abc import Collection

import torch
from torch import nn

from viewshift.policy.backbone import Backbone
from viewshift.policy.fitting import camera_system, fitted_camera, lifted
from viewshift.policy.heatmaps import STRIDE
from viewshift.policy.planes import project
from viewshift.policy.settings import Part
from viewshift.policy.spotter import Spotter, strongest
from viewshift.policy.tensors import Tensors
from viewshift.policy.told import hand_axes

_BOX_M = 0.15
"""Half the side of a box in the workspace, whose corners give a first guess at the camera."""
_UP_THE_HAND_M = 0.0, 0.1, 0.21
_CORNER_PX, _SHARED_BY_CORNERS, _LEFT_OVER_PX = 2.0, 0.9, 0.3
_KEPT_OF_CAMERA, _KEPT_OF_OBJECTS = 0.85, 0.7
_HUNCH = 0.7
"""An object's best peak counts as this likely at least. Between two peaks there is nothing."""
_CAMERA_SHAPE = 11, 12


class Finder(nn.Module):
    """Fits the camera to the robot's own hand as it moves, and lifts the objects' pixels with it.

    The hand's place is known, so each sighting of it corrects the camera, most of all near the
    hand. Memory holds that evidence, and the objects' heatmaps.
    """

    centre: torch.Tensor
    usual_view: torch.Tensor

    def __init__(self, backbone: Backbone, resolution: int, objects: int) -> None:
        super().__init__()
        self._resolution, self._objects = resolution, objects
        self.spotter = Spotter(backbone, objects + len(_UP_THE_HAND_M))
        self._shapes = (
            _CAMERA_SHAPE,
            (objects, math.ceil(resolution / STRIDE) ** 2, 4),
            (objects, 1),
        )
        self.sizes = [math.prod(shape) for shape in self._shapes]
        self.register_buffer("centre", torch.zeros(3))
        self.register_buffer("usual_view", torch.zeros(8, 2))

    def adapt(self, columns: Tensors) -> None:
        """Take the middle of the workspace, and its usual image."""
        self.centre.copy_(
            columns["named"].nanmean((0, 1)) + self.centre.new_tensor([0, 0, _BOX_M / 2])
        )
        self.usual_view.copy_(project(self._corners(), columns["camera_matrix"]).mean(0))

    def forward(
        self,
        features: list[torch.Tensor],
        batch: Tensors,
        memory: list[torch.Tensor],
        looks: torch.Tensor,
        usual: torch.Tensor,
        usual_spreads: torch.Tensor,
        without: Collection[Part] = (),
    ) -> tuple[torch.Tensor, torch.Tensor, list[torch.Tensor]]:
        """Return the objects' (B, n, 3) positions, the chance that each is there, and the memory.

        Only the objects for which (B, n) `looks` is 1 are looked for anew.
        """
        parts = zip(memory, self._shapes, strict=True)
        system, known, count = (part.reshape(-1, *shape) for part, shape in parts)
        maps, moves = self.spotter(features)
        objects, hand = maps.evidence().split([self._objects, len(_UP_THE_HAND_M)], 1)

        pixels, chances, spreads = strongest(hand, maps.cells)
        corners = self._corners().expand(len(pixels), -1, -1)
        guess = self._scaled(self._corner_pixels(moves)), 0 * moves[..., :1] + _CORNER_PX
        sightings = self._scaled(pixels), _doubt(chances, spreads)
        remembers, sees_hand = (float(part not in without) for part in ("memory", "hand"))
        system = (
            remembers * _KEPT_OF_CAMERA * system
            + camera_system((corners - self.centre) / _BOX_M, *guess, _SHARED_BY_CORNERS)
            + sees_hand * camera_system((_hand_points(batch) - self.centre) / _BOX_M, *sightings)
        )

        kept = 1 - looks[..., None] * (1 - remembers * _KEPT_OF_OBJECTS)
        known = kept[..., None] * known + looks[..., None, None] * objects
        count = kept * count + looks[..., None]
        pixels, chances, spreads = strongest(known, maps.cells)
        chances = chances / count.clamp(min=1)
        places = lifted(
            fitted_camera(system),
            self._scaled(pixels),
            _doubt(chances.clamp(min=_HUNCH), spreads) * 4 / self._resolution,
            (usual - self.centre) / _BOX_M,
            usual_spreads / _BOX_M,
        )
        memory = [part.flatten(1) for part in (system, known, count)]
        return self.centre + _BOX_M * places, chances[..., 0], memory

    def loss(self, features: list[torch.Tensor], batch: Tensors) -> torch.Tensor:
        """Return the loss on all the objects, the hand and the box."""
        maps, moves = self.spotter(features)
        with torch.autocast(moves.device.type, enabled=False):
            points = torch.cat([batch["named"], _hand_points(batch)], 1)
            error = self._corner_pixels(moves) - project(self._corners(), batch["view_matrix"])
            found: torch.Tensor = maps.loss(project(points, batch["view_matrix"]), self._resolution)
        return found + error.abs().mean() / STRIDE

    def _corners(self) -> torch.Tensor:
        signs = self.centre.new_tensor(list(itertools.product([-1, 1], repeat=3)))
        return self.centre + _BOX_M * signs

    def _corner_pixels(self, moves: torch.Tensor) -> torch.Tensor:
        return self.usual_view + moves * self._resolution / 4

    def _scaled(self, pixels: torch.Tensor) -> torch.Tensor:
        return 4 * pixels / self._resolution - 2


def _hand_points(batch: Tensors) -> torch.Tensor:
    """Return points on the hand's own axis, which look the same however it turns."""
    down = hand_axes(batch["eef_quaternion"])[1][:, None]
    return batch["eef_position"][:, None] - down * down.new_tensor(_UP_THE_HAND_M)[:, None]


def _doubt(chances: torch.Tensor, spreads: torch.Tensor) -> torch.Tensor:
    """Return how many pixels a sighting may be off by. One that is unsure counts for little."""
    return (spreads**2 + _LEFT_OVER_PX**2).sqrt() / chances.clamp(min=0.03) ** 2
