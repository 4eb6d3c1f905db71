"""Choose where to train, and get the most out of it."""

import ctypes
import platform
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path

import torch
from filelock import FileLock, Timeout
from platformdirs import user_cache_path


@contextmanager
def claim(names: Sequence[str], folder: Path) -> Iterator[int]:
    """Hold the first of `names` that no other process holds, waiting for one if need be."""
    folder.mkdir(parents=True, exist_ok=True)
    locks = [FileLock(folder / f"{name}.lock", blocking=False) for name in names]
    while not any(map(_acquired, locks)):
        time.sleep(0.5)
    index = [lock.is_locked for lock in locks].index(True)
    try:
        yield index
    finally:
        locks[index].release()


def _acquired(lock: FileLock) -> bool:
    with suppress(Timeout):
        lock.acquire()
    return lock.is_locked


@contextmanager
def training_device(wants_gpu: bool) -> Iterator[torch.device]:
    """Yield a GPU that none of this user's other trainings has, or the CPU if there is no GPU."""
    if not (wants_gpu and torch.cuda.is_available()):
        yield torch.device("cpu")
        return
    # Under Slurm every job calls its GPU number 0, so they are told apart by UUID.
    gpus = [str(torch.cuda.get_device_properties(i).uuid) for i in range(torch.cuda.device_count())]
    with claim(gpus, user_cache_path("viewshift") / "gpus") as index, torch.cuda.device(index):
        yield torch.device("cuda", index)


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
