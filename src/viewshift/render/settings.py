"""Settings of the renderer."""

from typing import Annotated, Any, Literal

from pydantic import BeforeValidator, Field

from viewshift.common.settings import Settings
from viewshift.geometry.lens import Size

Detail = Annotated[
    Literal["fast", "stock"], BeforeValidator(lambda d: "fast" if d == "reduced" else d)
]
Resolution = Annotated[int, Field(ge=32, le=1024)]


def size_within(least: int, most: int) -> BeforeValidator:
    """Return the check of a frame's side, or of its height and width."""

    def checked(given: Any) -> Size:
        parts = given if isinstance(given, (list, tuple)) else [given]
        whole = [int(n) for n in parts if str(n).isdecimal() and least <= int(n) <= most]
        if len(parts) not in (1, 2) or len(whole) < len(parts):
            wanted = f"a side, or a height and a width, from {least} to {most} pixels"
            raise ValueError(f"give {wanted}, and not {given!r}")
        height, width = whole[0], whole[-1]
        return height if height == width else (height, width)

    return BeforeValidator(checked)


FrameSize = Annotated[Size, size_within(32, 2048)]


class Look(Settings):
    """The frames that a policy is evaluated on."""

    resolution: FrameSize = 112
    detail: Detail = "fast"


class Render(Look):
    """The square frames of the built-in policies."""

    resolution: Resolution = 112
