"""Settings of the renderer."""

from typing import Annotated, Literal

from pydantic import BeforeValidator, Field

from viewshift.common.settings import Settings

Detail = Annotated[
    Literal["fast", "stock"], BeforeValidator(lambda d: "fast" if d == "reduced" else d)
]
Resolution = Annotated[int, Field(ge=32, le=1024)]


class Render(Settings):
    """The frames that policies are trained and evaluated on."""

    resolution: Resolution = 112
    detail: Detail = "fast"
