import ctypes
from types import SimpleNamespace

from viewshift.render.gl import cuda_devices


def test_jobs_choose_among_the_egl_devices_that_cuda_shows():
    """A stand-in driver answers EGL_CUDA_DEVICE_NV for two of its four devices."""

    @ctypes.CFUNCTYPE(ctypes.c_uint, ctypes.c_void_p, ctypes.c_int, ctypes.c_void_p)
    def query(device, attribute, _):
        return attribute == 0x323A and device in (12, 13)

    egl = SimpleNamespace(
        eglQueryDevicesEXT=lambda: [11, 12, 13, 14],
        eglGetProcAddress=lambda _: ctypes.cast(query, ctypes.c_void_p).value,
        eglGetError=lambda: 0,
    )
    assert cuda_devices(egl) == [1, 2]
