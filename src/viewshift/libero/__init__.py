"""A drop-in for `libero.libero`. docs/libero-scripts.md says what it offers."""

from viewshift.libero import benchmark
from viewshift.libero.envs import OffScreenRenderEnv
from viewshift.libero.offer import refuser
from viewshift.libero.utils import get_libero_path

__all__ = ["OffScreenRenderEnv", "benchmark", "get_libero_path"]
__getattr__ = refuser(__name__)
