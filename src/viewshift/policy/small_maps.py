"""A faster 3 × 3 convolution for a network's last stage, in bf16 on a CPU."""

import torch
from torch import nn
from torch.nn import functional

_LARGEST_OUTPUT = 4


def speed_up_small_maps(network: nn.Module) -> None:
    """Have each plain 3 × 3 convolution of `network` take the short way where its map is small."""
    for layer in network.modules():
        if type(layer) is nn.Conv2d and layer.bias is None and layer.padding_mode == "zeros":
            shape = layer.kernel_size, layer.padding, layer.dilation, layer.groups
            if shape == ((3, 3), (1, 1), (1, 1), 1) and layer.stride in ((1, 1), (2, 2)):
                layer.__class__ = _Convolution


class _Convolution(nn.Conv2d):
    def forward(self, input: torch.Tensor) -> torch.Tensor:
        if input.dtype == torch.bfloat16 and input.shape[2] <= _LARGEST_OUTPUT * self.stride[0]:
            return by_rows(input, self.weight, self.stride[0])
        return super().forward(input)


def by_rows(maps: torch.Tensor, weight: torch.Tensor, stride: int) -> torch.Tensor:
    """Convolve as one matrix product for each row of the kernel, leaving out the rows of padding.

    On a 4 × 4 map, those are a sixth of the work, and oneDNN's convolution is slow at the rest.
    """
    rows, width = functional.pad(maps.permute(2, 0, 3, 1), (0, 0, 1, 1)), maps.shape[3]
    patches = torch.cat([rows[:, :, at : at + width : stride] for at in range(3)], dim=3)
    # In this order, the weight's gradient comes out in the weight's own layout.
    kernel = weight.permute(0, 2, 3, 1).to(maps.dtype).flatten(2)
    above, level, below = (taps.contiguous() for taps in kernel.unbind(1))
    total = functional.linear(patches[::stride].contiguous(), level)
    for first, taps, inputs in (1, above, patches[stride - 1 : -1]), (0, below, patches[1:]):
        part = functional.linear(inputs[::stride].contiguous(), taps)
        total = total + functional.pad(part, (0,) * 6 + (first, len(total) - len(part) - first))
    return total.permute(1, 3, 0, 2).contiguous(memory_format=torch.channels_last)
