"""Write frames as a video: H.264 in an .mp4 file, and VP8 in a .webm file."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import av

from viewshift.common.arrays import Image
from viewshift.common.store import replacing

CONTROL_HZ = 20
_CODECS = {
    ".mp4": ("libx264", {"crf": "20", "preset": "veryfast"}),
    ".webm": ("libvpx", {"crf": "10", "b": "2M", "cpu-used": "4"}),
}


@contextmanager
def movie(
    path: Path, size: tuple[int, int], rate_hz: int, key_every: int = 50
) -> Iterator[Callable[[Image], None]]:
    """Yield a function that adds a frame of an even height and width."""
    codec, options = _CODECS[path.suffix]
    with replacing(path) as scratch, av.open(scratch.absolute(), "w") as container:
        stream: Any = container.add_stream(codec, rate_hz, options | {"g": str(key_every)})
        (stream.height, stream.width), stream.pix_fmt, stream.thread_count = size, "yuv420p", 1
        yield lambda frame: container.mux(stream.encode(av.VideoFrame.from_ndarray(frame, "rgb24")))
        container.mux(stream.encode())
