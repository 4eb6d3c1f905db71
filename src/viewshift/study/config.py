"""The whole config: every stage's settings, and the named entries that tie them together."""

from collections.abc import Callable
from functools import cache, cached_property
from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import BeforeValidator, Field, field_validator, model_validator

from viewshift.common.settings import Many, Name, Settings
from viewshift.data.settings import Augmentation, Dataset, Expert, Frames
from viewshift.evaluate.settings import External, FailureRules, Rollout
from viewshift.geometry.grid import Grid
from viewshift.geometry.workspace import share_in_view
from viewshift.policy.settings import Network, Training
from viewshift.report.settings import Pictures, Style, Table, Video
from viewshift.report.text import Caption
from viewshift.sim.settings import Assets, Layout, Render, Task, TaskNumber
from viewshift.study.pose_files import read_poses

_OPENPI_RESOLUTION = 256
Seeds = Annotated[Many[Annotated[int, Field(ge=0, lt=2**32)]], Field(min_length=1, max_length=100)]


def _without_nulls(entries: Any) -> Any:
    """Presets merge, so `name: null` is how one drops an inherited entry."""
    if not isinstance(entries, dict):
        return entries
    return {name: entry for name, entry in entries.items() if entry is not None}


Droppable = BeforeValidator(_without_nulls)


class GridEntry(Grid):
    """A grid whose `poses` may be a file's name, and which may be in another task's scene."""

    task: TaskNumber | None = None

    @field_validator("poses", mode="before")
    @classmethod
    def _read_file(cls, poses: Any) -> Any:
        return read_poses(Path(poses).expanduser()) if isinstance(poses, str) else poses

    @model_validator(mode="after")
    def _sees_the_workspace(self) -> Self:
        for name, pose in self.cells.items():
            if not share_in_view(pose.camera()):
                raise ValueError(f"camera {name} does not see the workspace")
        return self

    def plain(self) -> Grid:
        """Return the cells and their episodes alone."""
        return Grid.model_construct(**{key: getattr(self, key) for key in Grid.model_fields})


class Checkpoint(Settings):
    """Checkpoint `number`, counted from 1, of the training run of the model `of`."""

    of: Name
    number: Annotated[int, Field(ge=1)]


class Model(Settings):
    """A policy to train and evaluate, or with `policy` one of the user's to evaluate.

    `network` and `training` override the top-level ones.
    """

    label: Caption | None = None
    layout: Name = "fixed"
    dataset: Name = "translation_vp"
    augmentation: Name = "none"
    schedule: dict[Annotated[float, Field(gt=0, lt=1)], Name] = {}
    network: Network = Network()
    training: Training = Training()
    seeds: Seeds | None = None
    checkpoint: Checkpoint | None = None
    policy: External | None = None


class Study(Settings):
    """All that a config file can say."""

    results: Annotated[str, Field(pattern=r"^[^{}\n]+$")] = "results"
    build: Many[Name] = ()
    seeds: Seeds = (0,)
    job_per: Literal["cell", "grid"] = "cell"
    request_gpu: bool = False
    paper_from: Literal["committed", "results"] = "committed"
    assets: Assets = Assets()
    task: Task = Task()
    render: Render = Render()
    expert: Expert = Expert()
    frames: Frames = Frames()
    network: Network = Network()
    training: Training = Training()
    rollout: Rollout = Rollout()
    failures: FailureRules = FailureRules()
    style: Style = Style()
    pictures: Pictures = Pictures()
    layouts: Annotated[dict[Name, Layout], Droppable] = {}
    grids: Annotated[dict[Name, GridEntry], Droppable] = {}
    datasets: Annotated[dict[Name, Dataset], Droppable] = {}
    augmentations: Annotated[dict[Name, Augmentation], Droppable] = {}
    models: Annotated[dict[Name, Model], Droppable] = {}
    tables: Annotated[dict[Name, Table], Droppable] = {}
    videos: Many[Video] = ()

    @model_validator(mode="before")
    @classmethod
    def _own_policies_by_default(cls, given: Any) -> Any:
        """Fill a standard table that names no `models` with the user's policies."""
        match given:
            case {"models": dict(models), "tables": dict(tables)}:
                own = [n for n, m in models.items() if isinstance(m, dict) and m.get("policy")]
                for name, table in tables.items():
                    if isinstance(table, dict) and table.get("kind") == "standard":
                        if not (own or "models" in table):
                            raise ValueError(
                                f"tables.{name} scores your own policies: give a model a `policy`"
                            )
                        tables = tables | {name: {"models": own} | table}
                return given | {"tables": tables}
        return given

    @property
    def external(self) -> dict[str, External]:
        """Return the user's own policies."""
        return {name: model.policy for name, model in self.models.items() if model.policy}

    def task_of(self, grid: str) -> int:
        """Return the number of the task in whose scene `grid` is run."""
        own = self.grids[grid].task
        return self.task.number if own is None else own

    def render_of(self, model: str) -> Render | None:
        """Return how `model`'s frames are rendered, or None for a blind control."""
        if policy := self.external.get(model):
            side = policy.resolution or (_OPENPI_RESOLUTION if policy.server else None)
            return Render(resolution=side or self.render.resolution, detail=self.render.detail)
        return self.render if self.resolved(model).network.backbone else None

    def run_of(self, model: str) -> str:
        """Return the model whose training run `model` comes from: itself, unless a checkpoint."""
        checkpoint = self.models[model].checkpoint
        return checkpoint.of if checkpoint else model

    def seeds_of(self, model: str) -> list[int]:
        """Return the seeds that `model` is trained with. Unasked, a user's policy runs once."""
        entry = self.models[self.run_of(model)]
        return sorted(entry.seeds or ([0] if entry.policy else self.seeds))

    @cached_property
    def resolved(self) -> Callable[[str], Model]:
        """Return a function from a model to its run's entry, with the top-level settings in it."""
        return cache(self._resolved)

    def _resolved(self, model: str) -> Model:
        entry, run = self.models[model], self.models[self.run_of(model)]
        # A blind control stays blind, whatever the top level says about images.
        shared = self.network.model_dump(include=None if run.network.backbone else {"hidden"})
        network = shared | run.network.model_dump(exclude_unset=True)
        training = self.training.model_dump() | run.training.model_dump(exclude_unset=True)
        filled = {
            "network": Network(**network),
            "training": Training(**training),
            "checkpoint": entry.checkpoint,
        }
        return run.model_copy(update=filled)
