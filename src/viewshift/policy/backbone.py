"""Any timm model as an image encoder."""

from typing import Any

import timm
import torch
from torch import nn
from torch.nn import functional


class Backbone(nn.Module):
    """Maps (B, H, W, 3) uint8 frames to (B, `width`) pooled features, or a ViT's class token."""

    mean: torch.Tensor
    std: torch.Tensor

    def __init__(self, name: str, resolution: int, pretrained: bool = False) -> None:
        super().__init__()
        config = timm.get_pretrained_cfg(name)
        assert config
        self._side, options = resolution, {}
        if config.fixed_input_size:
            with torch.device("meta"):
                probe = timm.create_model(name)
            patch = getattr(getattr(probe, "patch_embed", None), "patch_size", None)
            if patch:
                self._side = max(1, round(resolution / patch[0])) * patch[0]
                options["img_size"] = self._side
            else:
                self._side = config.input_size[-1]
        self.model = timm.create_model(name, pretrained, num_classes=0, **options)
        self.width = int(getattr(self.model, "head_hidden_size"))  # noqa: B009
        self.stages: list[Any] = list(getattr(self.model, "feature_info", []))
        self.register_buffer("mean", 255 * torch.tensor(config.mean).view(3, 1, 1))
        self.register_buffer("std", 255 * torch.tensor(config.std).view(3, 1, 1))

    def pixels(self, image: torch.Tensor) -> torch.Tensor:
        """Return frames as the model wants them: (B, 3, side, side) and normalised."""
        pixels = (image.permute(0, 3, 1, 2).float() - self.mean) / self.std
        if pixels.shape[-1] != self._side:
            pixels = functional.interpolate(pixels, self._side, mode="bilinear")
        return pixels

    def maps(self, image: torch.Tensor, stages: list[int]) -> list[torch.Tensor]:
        """Return the (B, C, h, w) outputs of `stages`, without running the later ones."""
        model: Any = self.model
        options = {"stop_early": True, "intermediates_only": True}
        return list(model.forward_intermediates(self.pixels(image), stages, **options))

    def forward(self, image: torch.Tensor) -> torch.Tensor:
        features: torch.Tensor = self.model(self.pixels(image))
        return features
