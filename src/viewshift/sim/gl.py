"""One headless OpenGL context a process."""

import ctypes
import importlib
import os
import sys
from functools import cache
from typing import Any

from viewshift.common.errors import ViewshiftError

_GL_RENDERER = 0x1F01
_PACKAGES = {"egl": "libegl1 libgl1 libgl1-mesa-dri", "osmesa": "libosmesa6"}


@cache
def gl_context() -> Any:
    """Return the process's context: EGL, with or without a GPU, unless MUJOCO_GL says otherwise.

    Import timm and Triton before this: their LLVM crashes a process that has loaded Mesa's.
    """
    backend = os.environ.get("MUJOCO_GL") or ("cgl" if sys.platform == "darwin" else "egl")
    # Jobs run side by side, so Mesa's own threads would only fight over the cores.
    os.environ.setdefault("LP_NUM_THREADS", "0")
    try:
        return importlib.import_module(f"mujoco.{backend}").GLContext(1, 1)
    except Exception as error:  # PyOpenGL raises many types for one missing library.
        packages = _PACKAGES.get(backend, _PACKAGES["egl"])
        raise ViewshiftError(
            f"can't start OpenGL through {backend} ({type(error).__name__}: {error}). "
            f"On Debian or Ubuntu: apt-get install {packages}"
        ) from error


def gl_renderer_name() -> str:
    """Return the driver's name for itself, such as `llvmpipe (LLVM 15.0.6, 256 bits)`."""
    gl_context().make_current()
    # PyOpenGL's wrapped functions take a quarter of a second to load.
    from OpenGL.platform import PLATFORM

    library: Any = PLATFORM.GL
    get_string = ctypes.CFUNCTYPE(ctypes.c_char_p, ctypes.c_uint)(("glGetString", library))
    return str(get_string(_GL_RENDERER).decode())
