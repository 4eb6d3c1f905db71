"""Choose where to train, and get the most out of it."""

import ctypes
import platform
import shutil
from collections.abc import Iterator
from contextlib import contextmanager

import torch

from viewshift.common.gpus import claim


@contextmanager
def training_device(wants_gpu: bool) -> Iterator[torch.device]:
    """Yield a GPU that none of this user's other trainings has, or the CPU if there is no GPU."""
    if not (wants_gpu and torch.cuda.is_available()):
        yield torch.device("cpu")
        return
    gpus = [str(torch.cuda.get_device_properties(i).uuid) for i in range(torch.cuda.device_count())]
    with claim(gpus) as index, torch.cuda.device(index):
        yield torch.device("cuda", index)


def describe_device() -> tuple[bool, str]:
    """Return whether training can use the best device that the machine has, and a sentence."""
    if torch.cuda.is_available():
        return True, ", ".join(map(torch.cuda.get_device_name, range(torch.cuda.device_count())))
    if shutil.which("nvidia-smi"):
        return False, (
            f"PyTorch (CUDA {torch.version.cuda}) sees no GPU, so training uses the CPU. "
            "Check `nvidia-smi` and CUDA_VISIBLE_DEVICES, or install a build for your driver."
        )
    return True, f"CPU, in {'bf16' if has_native_bf16(torch.device('cpu')) else 'fp32'}; no GPU"


def keep_freed_memory() -> None:
    """Have glibc reuse large blocks. Fresh ones from the kernel fault on every page."""
    if platform.libc_ver()[0] == "glibc":
        trim_threshold, mmap_threshold = -1, -3
        ctypes.CDLL(None).mallopt(trim_threshold, 1 << 30)
        ctypes.CDLL(None).mallopt(mmap_threshold, 32 << 20)


def has_native_bf16(device: torch.device) -> bool:
    """Return whether bf16 runs in hardware. Emulated, it is slower than fp32."""
    if device.type == "cuda":
        return bool(torch.cuda.is_bf16_supported(including_emulation=False))
    return bool(torch.cpu._is_avx512_bf16_supported())
