"""ACT: a transformer that predicts a chunk of targets, trained as a conditional VAE.

The design and its sizes are those of Zhao et al., "Learning Fine-Grained Bimanual Manipulation with
Low-Cost Hardware" (2023). It gains a token for the instruction, and its positions are learnt.
"""

import math

import torch
from torch import nn
from torch.nn import functional

from viewshift.common.errors import ViewshiftError
from viewshift.policy.settings import Network
from viewshift.policy.tensors import Tensors
from viewshift.policy.told import FINGER_FEATURES, ToldPolicy, finger_features, hand_axes

_LAYERS, _HEADS, _WIDENING, _LATENT, _KL_WEIGHT = 4, 8, 6.25, 32, 10
_STATE, _ACTION, _QUARTER_TURN_DEG = 3 + 2 + FINGER_FEATURES, 5, 90


class ActPolicy(ToldPolicy):
    """It follows the first half of each chunk, and then looks again."""

    mean: torch.Tensor
    std: torch.Tensor

    def __init__(self, network: Network, resolution: int, chunk: int, sentences: int) -> None:
        super().__init__(network, resolution, sentences)
        assert self.backbone
        if not (last := self.backbone.stages[-1:]) or last[0]["reduction"] != 32:
            raise ViewshiftError("network.head: act needs a convolutional backbone")
        width = network.hidden
        sizes = width, _HEADS, round(_WIDENING * width)

        def encoder() -> nn.Module:
            layers = (nn.TransformerEncoderLayer(*sizes, batch_first=True) for _ in range(_LAYERS))
            return nn.Sequential(*layers)

        self.style_encoder, self.encoder = encoder(), encoder()
        # The original has seven decoder layers, and reads only the first.
        self.decoder = nn.TransformerDecoderLayer(*sizes, batch_first=True)
        self.style_places, self.places, self.queries = (
            nn.Parameter(torch.randn(1, count, width))
            for count in (2 + chunk, 3 + math.ceil(resolution / 32) ** 2, chunk)
        )
        self.style_inputs = nn.ModuleList(nn.Linear(n, width) for n in (_STATE, _ACTION))
        widths = _LATENT, _STATE, sentences, last[0]["num_chs"]
        self.tokens = nn.ModuleList(nn.Linear(n, width) for n in widths)
        self.style, self.head = nn.Linear(width, 2 * _LATENT), nn.Linear(width, _ACTION)
        self.register_buffer("mean", torch.zeros(3))
        self.register_buffer("std", torch.ones(3))

    def adapt(self, columns: Tensors, task: torch.Tensor) -> None:
        """Take the instructions, and the mean and spread of the targets."""
        super().adapt(columns, task)
        self.mean.copy_(columns["targets"].mean((0, 1)))
        self.std.copy_(columns["targets"].std((0, 1)))

    def forward(self, batch: Tensors) -> Tensors:
        state = self._state(batch)
        chunk = self._chunk(batch, state, state.new_zeros(len(state), _LATENT))
        chunk = chunk[:, : math.ceil(chunk.shape[1] / 2)]
        return {
            "targets": self.mean + self.std * chunk[..., :3],
            "close": chunk[..., 3],
            "turns_deg": _QUARTER_TURN_DEG * chunk[..., 4],
        }

    def loss(self, batch: Tensors, gripper_weight: float) -> torch.Tensor:
        """Return L1 on the whole chunk, the gripper too, plus the style's weighted divergence."""
        state, positions = self._state(batch), (batch["targets"] - self.mean) / self.std
        others = 2 * batch["close"] - 1, batch["turns_deg"] / _QUARTER_TURN_DEG
        wanted = torch.cat([positions, torch.stack(others, -1)], -1)
        if not self.training:
            style = state.new_zeros(len(state), _LATENT)
            return functional.l1_loss(self._chunk(batch, state, style), wanted)
        given = [self.style_inputs[0](state)[:, None], self.style_inputs[1](wanted)]
        tokens = functional.pad(torch.cat(given, 1), (0, 0, 1, 0)) + self.style_places
        mean, log_variance = self.style(self.style_encoder(tokens)[:, 0]).float().chunk(2, 1)
        style = mean + (log_variance / 2).exp() * torch.randn_like(mean)
        divergence = (mean**2 + log_variance.exp() - 1 - log_variance).sum(1).mean() / 2
        miss = functional.l1_loss(self._chunk(batch, state, style), wanted)
        total: torch.Tensor = miss + _KL_WEIGHT * divergence
        return total

    def _state(self, batch: Tensors) -> torch.Tensor:
        heading, position = hand_axes(batch["eef_quaternion"])[0], batch["eef_position"]
        return torch.cat([(position - self.mean) / self.std, heading, finger_features(batch)], 1)

    def _chunk(self, batch: Tensors, state: torch.Tensor, style: torch.Tensor) -> torch.Tensor:
        assert self.backbone
        [maps] = self.backbone.maps(batch["image"], [len(self.backbone.stages) - 1])
        given = style[:, None], state[:, None], self.meaning(batch)[:, None], maps.flatten(2).mT
        tokens = torch.cat([layer(x) for layer, x in zip(self.tokens, given, strict=True)], 1)
        context = self.encoder(tokens + self.places)
        decoded = self.decoder(self.queries.expand(len(context), -1, -1), context).float()
        # bf16 would round a target by a millimetre.
        with torch.autocast(decoded.device.type, enabled=False):
            chunk: torch.Tensor = self.head(decoded)
        return chunk
