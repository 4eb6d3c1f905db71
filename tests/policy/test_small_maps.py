import copy

import pytest
import torch
from torch.nn import functional

from viewshift.policy.backbone import Backbone
from viewshift.policy.small_maps import by_rows, speed_up_small_maps


@pytest.mark.parametrize("stride", [1, 2])
@pytest.mark.parametrize("size", [(1, 1), (2, 3), (4, 4), (7, 7), (8, 5)])
def test_values_and_gradients_are_those_of_pytorchs_convolution(size, stride):
    seeded = {"generator": torch.Generator().manual_seed(0), "dtype": torch.float64}
    given = [
        torch.randn(shape, **seeded).requires_grad_() for shape in [(2, 3, *size), (5, 3, 3, 3)]
    ]
    results = by_rows(*given, stride), functional.conv2d(*given, stride=stride, padding=1)
    ours, expected = ([out, *torch.autograd.grad(out.square().sum(), given)] for out in results)
    torch.testing.assert_close(ours, expected)


def test_a_backbone_keeps_its_weights_and_its_features():
    plain = Backbone("resnet18.tv_in1k", 112).eval()
    speed_up_small_maps(quick := copy.deepcopy(plain))
    assert list(quick.state_dict()) == list(plain.state_dict())
    image = torch.randint(256, (2, 112, 112, 3), generator=torch.Generator().manual_seed(0))
    with torch.autocast("cpu", torch.bfloat16):
        rough = quick(image).float()
    exact = plain.model(plain.pixels(image))
    assert (rough - exact).norm() < 0.02 * exact.norm()
