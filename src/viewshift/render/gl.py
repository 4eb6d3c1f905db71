"""One headless OpenGL context a process."""

import ctypes
import importlib
import os
import random
import sys
import threading
from functools import cache
from typing import Any

from viewshift.common.errors import ViewshiftError

_GL_RENDERER = 0x1F01
_EGL_CUDA_DEVICE_NV = 0x323A
_PACKAGES = {"egl": "libegl1 libgl1 libgl1-mesa-dri", "osmesa": "libosmesa6"}


def make_current() -> None:
    """Have OpenGL's calls go to the process's context, which is started if need be."""
    context, thread = _context()
    if thread != threading.get_ident():
        raise ViewshiftError("only the thread that drew the first frame can draw. Use processes.")
    context.make_current()


@cache
def _context() -> tuple[Any, int]:
    """Return a context and its thread: EGL, with or without a GPU, unless MUJOCO_GL says otherwise.

    Import timm and Triton before this: their LLVM crashes a process that has loaded Mesa's.
    """
    backend = os.environ.get("MUJOCO_GL") or ("cgl" if sys.platform == "darwin" else "egl")
    # Jobs run side by side, so Mesa's own threads would only fight over the cores.
    os.environ.setdefault("LP_NUM_THREADS", "0")
    try:
        module = importlib.import_module(f"mujoco.{backend}")
        if backend == "egl" and (devices := cuda_devices(module.EGL)):
            # MuJoCo would put every job on the first.
            os.environ.setdefault(
                "MUJOCO_EGL_DEVICE_ID", str(random.SystemRandom().choice(devices))
            )
        context = module.GLContext(1, 1)
    except Exception as error:  # PyOpenGL raises many types for one missing library.
        packages = _PACKAGES.get(backend, _PACKAGES["egl"])
        raise ViewshiftError(
            f"can't start OpenGL through {backend} ({type(error).__name__}: {error}). "
            f"On Debian or Ubuntu: apt-get install {packages}"
        ) from error
    # It lasts as long as the process, at whose exit the display is gone and freeing it would fail.
    context.free = lambda: None
    return context, threading.get_ident()


def cuda_devices(egl: Any) -> list[int]:
    """Return EGL's numbers for the GPUs that CUDA lets this process see. CUDA's own differ."""
    devices = egl.eglQueryDevicesEXT()
    if len(devices) < 2:
        return []
    signature = ctypes.c_uint, ctypes.c_void_p, ctypes.c_int, ctypes.POINTER(ctypes.c_ssize_t)
    query = ctypes.CFUNCTYPE(*signature)(egl.eglGetProcAddress("eglQueryDeviceAttribEXT"))
    found = [i for i, d in enumerate(devices) if query(d, _EGL_CUDA_DEVICE_NV, ctypes.c_ssize_t())]
    # A failed query leaves an error, which MuJoCo would take for its own.
    egl.eglGetError()
    return found


def gl_renderer_name() -> str:
    """Return the driver's name for itself, such as `llvmpipe (LLVM 15.0.6, 256 bits)`."""
    make_current()
    # PyOpenGL's wrapped functions take a quarter of a second to load.
    from OpenGL.platform import PLATFORM

    library: Any = PLATFORM.GL
    get_string = ctypes.CFUNCTYPE(ctypes.c_char_p, ctypes.c_uint)(("glGetString", library))
    return str(get_string(_GL_RENDERER).decode())
