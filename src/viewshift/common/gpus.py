"""Give each job on a machine a GPU of its own."""

import os
import shutil
import subprocess
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress

from filelock import FileLock, Timeout
from platformdirs import user_cache_path


@contextmanager
def claim(uuids: Sequence[str]) -> Iterator[int]:
    """Hold the first GPU that none of this user's other jobs holds, waiting if need be.

    Under Slurm every job calls its GPU number 0, so they are told apart by UUID.
    """
    folder = user_cache_path("viewshift", ensure_exists=True) / "gpus"
    locks = [FileLock(folder / f"{u.removeprefix('GPU-')}.lock", blocking=False) for u in uuids]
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
def one_visible_gpu() -> Iterator[None]:
    """Claim a GPU and hide the others, for code that chooses its own device."""
    uuids = _visible_uuids()
    if not uuids:
        yield
        return
    with claim(uuids) as index:
        os.environ["CUDA_VISIBLE_DEVICES"] = uuids[index]
        yield


def _visible_uuids() -> list[str]:
    # Slurm has made its own choice.
    if "SLURM_JOB_ID" in os.environ or not shutil.which("nvidia-smi"):
        return []
    query = ["nvidia-smi", "--query-gpu=index,uuid", "--format=csv,noheader"]
    lines = subprocess.run(query, capture_output=True, text=True).stdout.splitlines()
    gpus = [line.split(", ") for line in lines if ", GPU-" in line]
    allowed = os.environ.get("CUDA_VISIBLE_DEVICES")
    return [gpu[1] for gpu in gpus if allowed is None or set(gpu) & set(allowed.split(","))]
