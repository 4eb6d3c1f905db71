"""Checks across the sections of a config."""

from collections.abc import Iterable, Iterator
from pathlib import Path

from pydantic import ValidationError

from viewshift.common.errors import ViewshiftError
from viewshift.common.settings import Problem, unknown
from viewshift.data.settings import Augmentation
from viewshift.evaluate.settings import External
from viewshift.geometry.arena import TABLETOP
from viewshift.geometry.pose import Pose
from viewshift.geometry.workspace import sunken
from viewshift.jobs.code import user_files
from viewshift.study.arguments import dataset_tasks, trains
from viewshift.study.config import Study
from viewshift.study.fit import bad_camera, misfit
from viewshift.tasks.catalogue import STORED_STARTS
from viewshift.tasks.settings import Task

_OF_TESTING = "label", "layout", "rollout"
"""The keys that a model may have though it is not trained."""


def problems(study: Study) -> list[Problem]:
    """Return what is wrong. Entries are compared only once every name refers to one."""
    found = list(_unknown_names(study)) or list(_clashes(study))
    return found or [
        *_repeats(study),
        *_grids(study),
        *_models(study),
        *_files(study),
        *_tables(study),
        *_videos(study),
    ]


def _unknown_names(study: Study) -> Iterator[Problem]:
    def refer(path: tuple[str, ...], names: str | Iterable[str], section: str) -> Iterator[Problem]:
        known = getattr(study, section)
        for name in [names] if isinstance(names, str) else names:
            if name not in known:
                yield path, unknown("name", name, known)

    yield from refer(("build",), study.build, "tables")
    yield from refer(("pictures", "layout"), study.pictures.layout, "layouts")
    yield from refer(("pictures", "augmentations"), study.pictures.augmentations, "augmentations")
    for key in "training_cameras", "held_out_cameras":
        yield from refer(("pictures", key), getattr(study.pictures, key), "grids")
    for name, dataset in study.datasets.items():
        yield from refer(("datasets", name, "cameras"), dataset.cameras, "grids")
        yield from refer(("datasets", name, "avoids"), dataset.avoids, "grids")
    for name, model in study.models.items():
        if "layout" in model.model_fields_set or not model.checkpoint:
            yield from refer(("models", name, "layout"), model.layout, "layouts")
        if model.checkpoint:
            yield from refer(("models", name, "checkpoint", "of"), model.checkpoint.of, "models")
            continue
        if model.policy:
            path = "models", name, "policy", "trained_at"
            yield from refer(path, model.policy.trained_at or (), "grids")
            continue
        yield from refer(("models", name, "dataset"), model.dataset, "datasets")
        yield from refer(("models", name, "augmentation"), model.augmentation, "augmentations")
        yield from refer(("models", name, "schedule"), model.schedule.values(), "augmentations")
    for name, table in study.tables.items():
        yield from refer(("tables", name, "grid"), table.grid, "grids")
        yield from refer(("tables", name, "models"), table.models, "models")
        yield from refer(("tables", name, "controls"), table.controls, "models")
        yield from refer(("tables", name, "object_controls"), table.object_controls, "models")
    for index, video in enumerate(study.videos):
        yield from refer(("videos", str(index), "grid"), video.grid, "grids")
        yield from refer(("videos", str(index), "model"), video.model, "models")


def _clashes(study: Study) -> Iterator[Problem]:
    for name in study.models:
        try:
            study.resolved(name)
        except ValidationError as error:
            cause = error.errors()[0]["msg"].removeprefix("Value error, ")
            key = "network" if error.title == "Network" else "rollout"
            yield ("models", name, key), f"together with the top-level {key}: {cause}"


def _repeats(study: Study) -> Iterator[Problem]:
    lists: dict[tuple[str, ...], tuple[object, ...]] = {("seeds",): study.seeds}
    lists |= {("models", name, "seeds"): model.seeds or () for name, model in study.models.items()}
    lists |= {("tables", name, "models"): table.rows for name, table in study.tables.items()}
    lists |= {("tables", name, "grid"): table.grid for name, table in study.tables.items()}
    for path, values in lists.items():
        for value in {value for value in values if values.count(value) > 1}:
            yield path, f"{value} appears twice"


def _grids(study: Study) -> Iterator[Problem]:
    for name, grid in study.grids.items():
        if grid.starts == "libero" and (grid.first_start or 0) + grid.episodes > STORED_STARTS:
            key = "first_start" if grid.episodes == 1 else "episodes"
            yield ("grids", name, key), f"LIBERO stores only {STORED_STARTS} starts, from 0"
        if refusal := bad_camera(grid.cells.values(), study.tasks_of(name)[0].arena):
            yield ("grids", name), refusal
    for name, entry in study.augmentations.items():
        ends = [{k: v[end] for k, v in r.items()} for r in entry.camera_moves for end in (0, 1)]
        for refusal in filter(
            None, (sunken(Pose.model_validate(moves), TABLETOP) for moves in ends)
        ):
            yield ("augmentations", name, "camera_moves"), refusal
    shared: dict[tuple[str, ...], str | None]
    shared = {("datasets", name, "cameras"): d.cameras for name, d in study.datasets.items()}
    shared |= {
        ("models", n, "policy", "trained_at"): p.trained_at for n, p in study.external.items()
    }
    for path, used in shared.items():
        if used and study.grids[used].libero_plus:
            yield path, f"{used} has LIBERO-Plus's cameras, which are for testing alone"


def _models(study: Study) -> Iterator[Problem]:
    for name, dataset in study.datasets.items():
        cameras = len(study.grids[dataset.cameras].cells)
        demos = dataset.demos * len(dataset_tasks(study, name))
        if dataset.views == 1 and not (dataset.file or dataset.mixed) and demos < cameras:
            yield ("datasets", name, "demos"), f"{demos} demos can't fill {cameras} cameras"
    for name, model in study.models.items():
        if model.policy:
            if own := model.model_fields_set - {*_OF_TESTING, "seeds", "policy"}:
                yield ("models", name), f"your own policy is not trained, so it takes no {min(own)}"
            continue
        if not model.checkpoint:
            if study.datasets[model.dataset].file and study.layouts[model.layout].scatter:
                yield (
                    ("models", name, "layout"),
                    "a demo file shows the full scene, without `scatter`",
                )
            continue
        path, of = ("models", name, "checkpoint"), model.checkpoint.of
        if own := model.model_fields_set - {*_OF_TESTING, "checkpoint"}:
            yield path, f"a checkpoint takes {', '.join(sorted(own))} from its run, {of}"
        if study.models[of].checkpoint or study.models[of].policy:
            yield path, f"{of} has no training run of its own"
        elif (model.checkpoint.number or 1) > (kept := study.resolved(of).training.checkpoints):
            yield path, f"{of} keeps only {kept}; raise its training.checkpoints"
        elif model.checkpoint.without and study.resolved(of).network.head != "follow":
            yield (*path, "without"), f"only the head follow has these parts, and {of} has another"


def _files(study: Study) -> Iterator[Problem]:
    files: dict[tuple[str, ...], Path | None] = {}
    code: dict[tuple[str, ...], str | None]
    code = {("augmentations", n, "function"): a.function for n, a in study.augmentations.items()}
    for name, policy in study.external.items():
        files["models", name, "policy", "checkpoint"] = policy.checkpoint
        code["models", name, "policy", "class"] = policy.class_
    for name, entry in study.datasets.items():
        own = [entry.file_of(task) for task in dataset_tasks(study, name) if entry.file]
        files["datasets", name, "file"] = next((file for file in own if not file.exists()), None)
    users: dict[tuple[str, ...], Augmentation | External]
    users = {("augmentations", name): entry for name, entry in study.augmentations.items()}
    users |= {("models", name, "policy"): policy for name, policy in study.external.items()}
    for path, user in users.items():
        for key in set(user.unwatched) - user.options.keys():
            yield (*path, "unwatched"), unknown("option", key, user.options)
    for path, file in files.items():
        if file and not file.exists():
            yield path, f"{file} does not exist"
    for path, reference in code.items():
        try:
            if reference:
                user_files(reference)
        except ViewshiftError as error:
            yield path, str(error)


def _tables(study: Study) -> Iterator[Problem]:
    task = study.task.id
    if study.tasks not in ((), (task,)) and task != Task().id and not trains(study):
        yield (
            ("task",),
            f"`tasks` says where your policies run. For one task, set `tasks` to {task}",
        )
    for name, table in study.tables.items():
        # `tasks` may be meant for another table than those that `build` names by default.
        if name in study.build and not study.tasks:
            runs = [(grid, task) for grid in table.grid for task in study.tasks_of(grid, name)]
            reasons = (misfit(study, model, *run) for model in table.rows for run in runs)
            if reason := next(filter(None, reasons), None):
                yield ("tables", name), reason
        for grid in table.grid if table.kind == "standard" else ():
            if (study.grids[grid].starts, list(study.grids[grid].cells)) != ("libero", ["stock"]):
                yield ("tables", name, "grid"), f"{grid} must have LIBERO's starts and camera alone"
        layouts = {study.resolved(model).layout: model for model in table.rows}
        if len(layouts) > 1:
            uses = " and ".join(f"{model} is on {layout}" for layout, model in layouts.items())
            yield ("tables", name), f"rows must share their starts, but {uses}"


def _videos(study: Study) -> Iterator[Problem]:
    for index, video in enumerate(study.videos):
        grid, cells = study.grids[video.grid], study.cells(video.grid, video.task)
        if video.cell and video.cell not in cells:
            yield ("videos", str(index), "cell"), unknown("cell", video.cell, cells)
        if video.episode >= grid.episodes:
            yield ("videos", str(index), "episode"), f"episodes run from 0 to {grid.episodes - 1}"
