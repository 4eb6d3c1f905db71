"""The whole config: every stage's settings, and the named entries that tie them together."""

from collections.abc import Callable
from functools import cache, cached_property
from pathlib import Path
from typing import Annotated, Any, Literal, NamedTuple

from pydantic import (
    BeforeValidator,
    Field,
    TypeAdapter,
    ValidationError,
    ValidationInfo,
    field_validator,
    model_validator,
)

from viewshift.common.settings import Many, Name, Settings, flattened, problem, unknown
from viewshift.data.settings import Augmentation, Dataset, Expert, Export, Frames
from viewshift.env.settings import Layout
from viewshift.evaluate.settings import (
    Conduct,
    External,
    FailureRules,
    Rollout,
    StepLimit,
    Withheld,
)
from viewshift.geometry.arena import Arena
from viewshift.geometry.grid import Grid
from viewshift.geometry.pose import Pose
from viewshift.geometry.written import written_pose
from viewshift.policy.settings import Network, Part, Training
from viewshift.render.settings import Look, Render
from viewshift.report.settings import Pictures, Style, Table, Video
from viewshift.report.text import Caption
from viewshift.study.pose_files import read_poses
from viewshift.tasks.catalogue import STEP_LIMITS, TaskId, list_tasks
from viewshift.tasks.plus import PLUS_SUITES, cells_on
from viewshift.tasks.settings import Assets, Task, Tasks

_OPENPI_RESOLUTION = 256
Seeds = Annotated[Many[Annotated[int, Field(ge=0, lt=2**32)]], Field(min_length=1, max_length=100)]


def _without_nulls(entries: Any) -> Any:
    """Presets merge, so `name: null` is how one drops an inherited entry."""
    if not isinstance(entries, dict):
        return entries
    return {name: entry for name, entry in entries.items() if entry is not None}


Droppable = BeforeValidator(_without_nulls)


class _InRoom(NamedTuple):
    poses: Any
    arena: Arena


class GridEntry(Grid):
    """A grid whose `poses` may be a file's name, and which may keep to one `task`."""

    task: TaskId | None = None
    label: Caption | None = None

    @field_validator("poses", mode="before")
    @classmethod
    def _as_written(cls, given: Any) -> Any:
        if not isinstance(given, _InRoom):
            return given
        if isinstance(given.poses, str):
            return read_poses(Path(given.poses).expanduser(), given.arena)
        return [written_pose(pose, given.arena) for pose in flattened([given.poses])]

    def plain(self) -> Grid:
        """Return the cells and their episodes alone."""
        return Grid.model_construct(**{key: getattr(self, key) for key in Grid.model_fields})


def _by_suite(given: Any) -> Any:
    for suite in given.keys() - STEP_LIMITS.keys() if isinstance(given, dict) else ():
        raise ValueError(unknown("suite", str(suite), STEP_LIMITS))
    if given is None or given == "suite" or isinstance(given, dict):
        return {} if given == "suite" else given
    try:
        return dict.fromkeys(STEP_LIMITS, TypeAdapter(StepLimit).validate_python(given))
    except ValidationError as error:
        raise ValueError(f'{problem(error.errors()[0])[1]}. It may also be "suite".') from error


class RolloutEntry(Conduct):
    """Rollouts whose step limit may differ by suite. A suite that is left out has its usual one."""

    max_steps: Annotated[dict[str, StepLimit] | None, BeforeValidator(_by_suite)] = None

    def under(self, stronger: "RolloutEntry") -> "RolloutEntry":
        """Return these settings with the keys that `stronger` gives in place of their own."""
        own, given = self.model_dump(), stronger.model_dump(exclude_unset=True)
        return RolloutEntry(**own | given | {"servo": own["servo"] | given.get("servo", {})})

    def of(self, grid: Grid, task: TaskId) -> Rollout:
        """Return the settings for a task. LIBERO-Plus's cameras come with the usual limits."""
        given = self.model_dump(exclude={"max_steps"})
        if self.max_steps is not None or grid.libero_plus:
            given["max_steps"] = (STEP_LIMITS | (self.max_steps or {}))[task.suite]
        return Rollout(**given)


class Checkpoint(Settings):
    """Checkpoint `number`, counted from 1, of the training run of the model `of`, or its last."""

    of: Name
    number: Annotated[int, Field(ge=1)] | None = None
    without: Many[Part] = ()


class Model(Settings):
    """A policy to train and evaluate, or with `policy` one of the user's to evaluate.

    `network`, `training` and `rollout` override the top-level ones.
    """

    label: Caption | None = None
    layout: Name = "fixed"
    dataset: Name = "translation_vp"
    augmentation: Name = "none"
    schedule: dict[Annotated[float, Field(gt=0, lt=1)], Name] = {}
    network: Network = Network()
    training: Training = Training()
    rollout: RolloutEntry = RolloutEntry()
    seeds: Seeds | None = None
    checkpoint: Checkpoint | None = None
    policy: External | None = None


class Control(Model):
    """A copy of the model `of` that is not given one input as it is. No config writes this."""

    of: str
    withheld: Withheld


class Study(Settings):
    """All that a config file can say."""

    results: Annotated[str, Field(pattern=r"^[^{}\n]+$")] = "results"
    build: Many[Name] = ()
    seeds: Seeds = (0,)
    job_per: Literal["cell", "grid"] | Annotated[int, Field(ge=1)] = "cell"
    request_gpu: bool = False
    paper_from: Literal["committed", "results"] = "committed"
    assets: Assets = Assets()
    task: Task = Task()
    tasks: Tasks = ()
    render: Render = Render()
    expert: Expert = Expert()
    frames: Frames = Frames()
    network: Network = Network()
    training: Training = Training()
    rollout: RolloutEntry = RolloutEntry()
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
    failure_videos: Annotated[int, Field(ge=0, le=1000)] = 12
    export: Export = Export()

    @field_validator("grids", mode="before")
    @classmethod
    def _poses_in_their_rooms(cls, grids: Any, info: ValidationInfo) -> Any:
        """Tell each grid's poses the room of its first task."""
        first = (info.data.get("tasks") or [info.data.get("task", Task()).id])[0]
        for name, grid in grids.items() if isinstance(grids, dict) else ():
            if isinstance(grid, dict) and "poses" in grid:
                own = grid.get("task")
                task = first if own is None else TaskId.parse(own, "libero_spatial")
                grids = grids | {name: grid | {"poses": _InRoom(grid["poses"], task.arena)}}
        return grids

    @model_validator(mode="before")
    @classmethod
    def _own_policies_by_default(cls, given: Any) -> Any:
        """Fill a table of a benchmark that names no `models` with the user's policies."""
        match given:
            case {"models": dict(models), "tables": dict(tables)}:
                own = [n for n, m in models.items() if isinstance(m, dict) and m.get("policy")]
                for name, table in tables.items():
                    if isinstance(table, dict) and table.get("kind") in ("standard", "moves"):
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

    def usual_task(self, grid: str) -> TaskId:
        """Return the task that the paths of a grid's rollouts need not name."""
        return self.grids[grid].task or self.task.id

    def tasks_of(self, grid: str, table: str | None = None) -> list[TaskId]:
        """Return the tasks in which `grid` is run: for `table`, or else usually."""
        entry = self.grids[grid]
        named = table and self.tables[table].tasks or entry.task and [entry.task] or self.tasks
        return list(named or (list_tasks(*PLUS_SUITES) if entry.libero_plus else [self.task.id]))

    def tasks_in_file(self, model: str, grid: str) -> list[TaskId]:
        """Return the tasks of an episodes file that names none. They may be those it has learnt."""
        is_chosen = self.grids[grid].task or self.tasks or model in self.external
        if is_chosen or not self.resolved(model).network.is_told:
            return self.tasks_of(grid)
        return self.taught(model)

    def taught(self, model: str) -> list[TaskId]:
        """Return the tasks of which a built-in model is shown demos."""
        entry = self.resolved(model)
        return entry.network.is_told and list(self.datasets[entry.dataset].tasks) or [self.task.id]

    def cells(self, grid: str, task: TaskId | None = None) -> dict[str, Pose]:
        """Return the cells of `grid` in a task, by default in its first."""
        return cells_on(self.grids[grid], task or self.tasks_of(grid)[0])

    def render_of(self, model: str) -> Look | None:
        """Return how `model`'s frames are rendered, or None for a blind control."""
        if policy := self.external.get(model):
            side = policy.resolution or (_OPENPI_RESOLUTION if policy.server else None)
            return Look(resolution=side or self.render.resolution, detail=self.render.detail)
        return self.render if self.resolved(model).network.backbone else None

    def grid_for(self, model: str, grid: str) -> GridEntry:
        """Return a grid as `model` is run on it. LIBERO stores no starts for a shuffled scene."""
        entry = self.grids[grid]
        if entry.starts == "libero" and self.layouts[self.resolved(model).layout].shuffle:
            return entry.model_copy(update={"starts": "test", "first_start": None})
        return entry

    def original(self, model: str) -> str:
        """Return the model whose policy `model` runs: itself, unless it is a control."""
        entry = self.models[model]
        return entry.of if isinstance(entry, Control) else model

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
            "rollout": self.rollout.under(run.rollout).under(entry.rollout),
            "checkpoint": entry.checkpoint,
            "layout": (entry if "layout" in entry.model_fields_set else run).layout,
        }
        return run.model_copy(update=filled)
