"""The whole config: every stage's settings, and the named entries that tie them together."""

from typing import Annotated, Any, Literal

from pydantic import BeforeValidator, Field

from viewshift.common.settings import Many, Name, Settings
from viewshift.data.settings import Augmentation, Dataset, Expert, Frames
from viewshift.evaluate.settings import FailureRules, Rollout
from viewshift.geometry.grid import Grid
from viewshift.policy.settings import Network, Training
from viewshift.report.settings import Pictures, Style, Table, Video
from viewshift.sim.settings import Assets, Layout, Render, Task

Seeds = Annotated[Many[Annotated[int, Field(ge=0, lt=2**32)]], Field(min_length=1, max_length=100)]


def _without_nulls(entries: Any) -> Any:
    """Presets merge, so `name: null` is how one drops an inherited entry."""
    if not isinstance(entries, dict):
        return entries
    return {name: entry for name, entry in entries.items() if entry is not None}


Droppable = BeforeValidator(_without_nulls)


class Checkpoint(Settings):
    """Checkpoint `number`, counted from 1, of the training run of the model `of`."""

    of: Name
    number: Annotated[int, Field(ge=1)]


class Model(Settings):
    """A policy to train and evaluate. `network` and `training` override the top-level ones."""

    label: str | None = None
    layout: Name = "fixed"
    dataset: Name = "translation_vp"
    augmentation: Name = "none"
    schedule: dict[Annotated[float, Field(gt=0, lt=1)], Name] = {}
    network: Network = Network()
    training: Training = Training()
    seeds: Seeds | None = None
    checkpoint: Checkpoint | None = None


class Study(Settings):
    """All that a config file can say."""

    results: Annotated[str, Field(pattern=r"^[^{}\n]+$")] = "results"
    build: Many[Name] = ()
    seeds: Seeds = (0,)
    job_per: Literal["cell", "grid"] = "cell"
    request_gpu: bool = False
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
    grids: Annotated[dict[Name, Grid], Droppable] = {}
    datasets: Annotated[dict[Name, Dataset], Droppable] = {}
    augmentations: Annotated[dict[Name, Augmentation], Droppable] = {}
    models: Annotated[dict[Name, Model], Droppable] = {}
    tables: Annotated[dict[Name, Table], Droppable] = {}
    videos: Many[Video] = ()

    def run_of(self, model: str) -> str:
        """Return the model whose training run `model` comes from: itself, unless a checkpoint."""
        checkpoint = self.models[model].checkpoint
        return checkpoint.of if checkpoint else model

    def seeds_of(self, model: str) -> list[int]:
        """Return the seeds that `model` is trained with."""
        return sorted(self.models[self.run_of(model)].seeds or self.seeds)

    def resolved(self, model: str) -> Model:
        """Return the entry of `model`'s run, with the top-level settings filled in."""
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
