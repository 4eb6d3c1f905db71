"""Choose where to train, and get the most out of it."""

import ctypes
import os
import platform
import shutil
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import torch

from viewshift.common.errors import ViewshiftError
from viewshift.common.gpus import claim


@contextmanager
def training_device(wants_gpu: bool, needs_gpu: bool = False) -> Iterator[torch.device]:
    """Yield a GPU that none of this user's other trainings has, or else the CPU.

    With `needs_gpu` the job's time is set for a GPU, so one that can't be used is an error.
    """
    fault = _driver_fault() if wants_gpu else None
    if wants_gpu and torch.cuda.is_available():
        count = torch.cuda.device_count()
        gpus = [str(torch.cuda.get_device_properties(index).uuid) for index in range(count)]
        with claim(gpus) as index, torch.cuda.device(index):
            _repeatably()
            if not (fault := _kernel_fault(index)):
                yield torch.device("cuda", index)
                return
    if fault and needs_gpu:
        raise ViewshiftError(f"request_gpu is set, but {fault}")
    if fault or needs_gpu:
        print(f"Training on the CPU: {fault or 'this machine has no GPU.'}", file=sys.stderr)
    yield torch.device("cpu")


def describe_device() -> tuple[bool, str]:
    """Return whether training can use the best device that the machine has, and a sentence."""
    gpus = range(torch.cuda.device_count() if torch.cuda.is_available() else 0)
    if fault := _driver_fault() or next(filter(None, map(_kernel_fault, gpus)), None):
        return False, f"training uses the CPU, since {fault}"
    if gpus:
        return True, ", ".join(map(torch.cuda.get_device_name, gpus))
    if has_native_bf16(torch.device("cpu")):
        return True, "CPU, in bf16; no GPU"
    return True, "CPU, in fp32, which trains more slowly than bf16; no GPU"


def _driver_fault() -> str | None:
    has_driver = shutil.which("nvidia-smi") or Path("/dev/nvidiactl").exists()
    if torch.cuda.is_available() or not has_driver:
        return None
    return (
        f"PyTorch (CUDA {torch.version.cuda}) sees no GPU. "
        "Check `nvidia-smi` and CUDA_VISIBLE_DEVICES, or install a build for your driver."
    )


def _kernel_fault(index: int) -> str | None:
    """Run a kernel. A GPU that is too old for this build of PyTorch still counts as available."""
    try:
        torch.ones(1, device=torch.device("cuda", index)).add(1).item()
    except RuntimeError as error:
        return (
            f"PyTorch can't run on the {torch.cuda.get_device_name(index)} "
            f"({str(error).splitlines()[0]}). This build is for "
            f"{', '.join(torch.cuda.get_arch_list())}; install one for your GPU."
        )
    return None


def _repeatably() -> None:
    """Have CUDA give the same weights each time. A backbone that can't do that gets a warning."""
    os.environ.setdefault("CUBLAS_WORKSPACE_CONFIG", ":4096:8")
    torch.backends.cudnn.benchmark = False
    torch.use_deterministic_algorithms(True, warn_only=True)
    torch.utils.deterministic.fill_uninitialized_memory = False  # type: ignore[attr-defined]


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
