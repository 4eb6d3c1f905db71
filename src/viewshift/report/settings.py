"""Settings of tables, figures and videos."""

from typing import Annotated, Literal, Self

from pydantic import Field, model_validator

from viewshift.common.settings import Many, Name, Settings
from viewshift.report.text import Caption
from viewshift.tasks.catalogue import TaskId
from viewshift.tasks.settings import Tasks


class Table(Settings):
    """Models compared on a grid, or in a summary on several. `controls` are set apart below."""

    kind: Literal[
        "rotation", "translation", "summary", "calibration", "standard", "moves", "cameras"
    ]
    grid: Annotated[Many[Name], Field(min_length=1)]
    models: Annotated[Many[Name], Field(min_length=1)]
    controls: Many[Name] = ()
    input_controls: bool = False
    object_controls: Many[Name] = ()
    tasks: Tasks = ()
    caption: Caption = ""

    @property
    def is_summary(self) -> bool:
        """Return whether the table may have several grids, and so has no detail on one."""
        return self.kind in ("summary", "calibration", "standard", "moves")

    @model_validator(mode="after")
    def _one_grid(self) -> Self:
        if len(self.grid) > 1 and not self.is_summary:
            raise ValueError(f"a table of kind {self.kind} has one grid; a summary may have more")
        return self

    @property
    def rows(self) -> tuple[str, ...]:
        """Return the models, then the controls."""
        return self.models + self.controls


class Subject(Settings):
    """What a table and its figures show: its name, its entry and the labels of its rows."""

    name: str
    table: Table
    labels: dict[str, str]
    grid_labels: dict[str, str] = {}


PLOTS = {
    "rotation": ("polar", "theta", "failures", "training", "validation_loss"),
    "translation": ("heatmaps", "failures", "training", "validation_loss"),
    "cameras": ("cameras", "failures", "training"),
    "summary": ("training",),
    "calibration": ("calibration",),
    "standard": (),
    "moves": (),
}
"""The figures of each kind of table."""
LOSS_PLOTS = "training", "validation_loss"
"""Those that show only the models that were trained here."""


class Style(Settings):
    """The look of all figures."""

    font_size_pt: Annotated[float, Field(ge=4, le=30)] = 8
    width_in: Annotated[float, Field(ge=2, le=20)] = 6.5
    dpi: Annotated[int, Field(ge=50, le=1200)] = 200


class Pictures(Settings):
    """What the pictures of the scene show."""

    layout: Name = "fixed"
    training_cameras: Name = "five_cameras"
    held_out_cameras: Name = "rotation"
    augmentations: Annotated[Many[Name], Field(min_length=1)] = (
        "crop",
        "perspective",
        "rotation",
        "shear",
        "all",
    )


class Video(Settings):
    """One recorded episode to replay. By default its last cell, first task and first seed."""

    model: Name
    grid: Name
    task: TaskId | None = None
    cell: str | None = None
    seed: Annotated[int, Field(ge=0)] | None = None
    episode: Annotated[int, Field(ge=0)] = 0
