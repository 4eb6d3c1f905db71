"""Settings of the expert, the data sets and the augmentations."""

from pathlib import Path
from typing import Annotated, Literal, Self

from pydantic import Field, model_validator

from viewshift.common.plugins import Options, Reference
from viewshift.common.settings import Many, Name, Settings, UserPath
from viewshift.geometry.lens import sides
from viewshift.geometry.ranges import Ranges
from viewshift.render.settings import FrameSize
from viewshift.tasks.catalogue import TaskId
from viewshift.tasks.settings import Tasks

MAX_DEMOS = 20_000
PAPER_RESOLUTION = 448

Split = Literal["train", "validation"]
Border = Literal["black", "edge", "mirror"]


class Expert(Settings):
    """The scripted expert's waypoints, and how much they vary between demos."""

    hover_m: Annotated[float, Field(ge=0.05, le=0.3)] = 0.10
    via_noise_m: Annotated[float, Field(ge=0, le=0.05)] = 0.015
    grasp_noise_m: Annotated[float, Field(ge=0, le=0.02)] = 0.003
    close_steps: Annotated[int, Field(ge=1, le=50)] = 12
    slips: Annotated[float, Field(ge=0, le=1)] = 0.0
    """The share of demos in which an expert that turns its hand first closes it on nothing."""


class Frames(Settings):
    """How a demo is cut into training samples."""

    stride: Annotated[int, Field(ge=1, le=25)] = 3
    chunk: Annotated[int, Field(ge=1, le=32)] = 4
    targets: Literal["reached", "aimed"] = "reached"
    """Whether a target is where the hand got to, or where its action was sending it."""


class Dataset(Settings):
    """Demos, dealt out in turn to the poses of the grid `cameras`.

    With more than one of `views`, each frame is rendered that often, from random poses of the grid.
    They are the expert's, or those in a `file` of LIBERO's, or in a folder of such files.
    With `tasks`, each of those has that many. With `mixed`, even one view is from a random pose.
    A pose within 2 cm and 2° of one of the grids that it `avoids` is left out.
    """

    cameras: Name
    file: UserPath | None = None
    tasks: Tasks = ()
    demos: Annotated[int, Field(ge=1, le=MAX_DEMOS)] = 50
    views: Annotated[int, Field(ge=1, le=100)] = 1
    mixed: bool = False
    avoids: Many[Name] = ()
    validation_demos: Annotated[int, Field(ge=1, le=MAX_DEMOS)] = 5

    @model_validator(mode="after")
    def _has_a_file_for_each_task(self) -> Self:
        if len(self.tasks) > 1 and self.file and self.file.is_file():
            raise ValueError("a file holds one task. For several, name their folder as `file`")
        return self

    def file_of(self, task: TaskId) -> Path:
        """Return a task's file. In a folder it has LIBERO's name, and may be under its suite's."""
        assert self.file
        if not self.file.is_dir():
            return self.file
        folder = self.file / task.suite if (self.file / task.suite).is_dir() else self.file
        return folder / f"{task.name}_demo.hdf5"


class Export(Settings):
    """The frames of an exported data set."""

    resolution: FrameSize = 256
    mirrored: bool = True

    @model_validator(mode="after")
    def _suits_video(self) -> Self:
        if any(side % 2 for side in sides(self.resolution)):
            raise ValueError("a video's resolution must be even")
        return self


class Augmentation(Settings):
    """Random changes to a frame. Each strength is a half-range; pixels are given at 448 px."""

    probability: Annotated[float, Field(ge=0, le=1)] = 0.5
    shift_px: Annotated[float, Field(ge=0, le=PAPER_RESOLUTION / 2)] = 0.0
    rotation_deg: Annotated[float, Field(ge=0, le=180)] = 0.0
    shear: Annotated[float, Field(ge=0, le=0.5)] = 0.0
    perspective: Annotated[float, Field(ge=0, le=0.3)] = 0.0
    window: Annotated[float, Field(ge=0.25, le=2)] = 1.0
    border: Border = "black"
    camera_moves: Many[Ranges] = ()
    lighting: Annotated[float, Field(ge=0, le=0.9)] = 0.0
    patches: Annotated[int, Field(ge=0, le=50)] = 0
    function: Reference | None = None
    options: Options = {}
    unwatched: Annotated[Many[str], Field(exclude=True)] = ()
