"""What training does about GPUs, with stand-ins for them."""

import contextlib
import shutil
from types import SimpleNamespace

import pytest
import torch

from viewshift.common.errors import ViewshiftError
from viewshift.policy.batches import loaded
from viewshift.policy.devices import describe_device, training_device
from viewshift.policy.heatmaps import view_head


@pytest.fixture
def gpu(monkeypatch, tmp_path):
    """A GPU that is available, and whose kernels run if `gpu.works`."""
    state, ones = SimpleNamespace(works=True, uuid="a"), torch.ones

    def launch(*size, device):
        if not state.works:
            raise RuntimeError("CUDA error: no kernel image is available\nfor debugging, pass")
        return ones(*size)

    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
    monkeypatch.setattr(torch, "ones", launch)
    for name, answer in {
        "is_available": True,
        "device_count": 1,
        "get_device_properties": state,
        "get_device_name": "Tesla V100",
        "get_arch_list": ["sm_75"],
        "device": contextlib.nullcontext(),
    }.items():
        monkeypatch.setattr(torch.cuda, name, lambda *_, answer=answer: answer)
    yield state
    torch.use_deterministic_algorithms(False)


def test_a_gpu_without_kernels_is_named_and_not_used(gpu):
    gpu.works = False
    usable, text = describe_device()
    assert not usable and "Tesla V100" in text and "sm_75" in text
    with training_device(True) as device:
        assert device.type == "cpu"
    with pytest.raises(ViewshiftError, match="request_gpu.*V100"), training_device(True, True):
        pass


def test_a_driver_that_pytorch_cannot_use_fails_a_job_that_was_timed_for_a_gpu(monkeypatch):
    monkeypatch.setattr(torch.cuda, "is_available", lambda: False)
    monkeypatch.setattr(shutil, "which", lambda name: name)
    with pytest.raises(ViewshiftError, match="for your driver"), training_device(True, True):
        pass


def test_training_on_a_gpu_asks_for_deterministic_kernels(gpu):
    with training_device(True) as device:
        assert device.type == "cuda" and torch.are_deterministic_algorithms_enabled()


@pytest.mark.parametrize("side", [2, 7, 28])
def test_the_view_head_resizes_bilinearly_without_that_kernels_gradient(side):
    maps = torch.randn(2, 3, side, side, requires_grad=True)
    resized = view_head(3)[2](maps)
    expected = torch.nn.functional.interpolate(maps, (7, 7), mode="bilinear")
    assert torch.allclose(resized, expected, atol=1e-5)
    assert "Upsample" not in resized.grad_fn.name()


@pytest.mark.parametrize(("free", "shared"), [(10**9, True), (1000, False)])
def test_loaders_use_shared_memory_only_where_there_is_room(monkeypatch, free, shared):
    monkeypatch.setattr(shutil, "disk_usage", lambda _: SimpleNamespace(free=free))
    batches = [{"image": torch.full([1000], step)} for step in range(3)]
    got = [batch["image"] for batch in loaded(batches, range(3), workers=1, pinned=False)]
    assert [image[0].item() for image in got] == [0, 1, 2]
    assert {image.is_shared() for image in got} == {shared}
