"""The settings that each kind of job gets: all that it needs, and nothing that it doesn't."""

from typing import Any

from viewshift.common.errors import ViewshiftError
from viewshift.common.settings import unknown
from viewshift.geometry.pose import Pose
from viewshift.report.settings import Subject
from viewshift.study.config import Study

Arguments = dict[str, Any]
WHOLE_GRID = "all"


def dataset_poses(study: Study, dataset: str) -> list[Pose]:
    """Return the poses that a data set is rendered from."""
    return list(study.grids[study.datasets[dataset].cameras].cells.values())


def training(study: Study, model: str, seed: int) -> Arguments:
    """Return the settings of a training run."""
    entry = study.resolved(model)
    names = {0.0: entry.augmentation, **entry.schedule} if entry.network.backbone else {}
    schedule = {share: study.augmentations[name] for share, name in names.items()}
    return {
        "network": entry.network,
        "training": entry.training,
        "schedule": schedule,
        "seed": seed,
    }


def export(study: Study, model: str) -> Arguments:
    """Return which step of its run a model is."""
    entry = study.resolved(model)
    number = entry.checkpoint.number if entry.checkpoint else entry.training.checkpoints
    return {"step": entry.training.checkpoint_step(number)}


def jobs(study: Study, model: str, grid: str) -> list[str]:
    """Return the names of a grid's rollout jobs: one a cell, or one in all."""
    by_cell = study.job_per == "cell" and study.resolved(model).network.backbone
    return list(study.grids[grid].cells) if by_cell else [WHOLE_GRID]


def rollout(study: Study, model: str, grid: str, job: str) -> Arguments:
    """Return the settings of one rollout job."""
    entry, cells = study.resolved(model), study.grids[grid].cells
    names = sorted(cells) if job == WHOLE_GRID else [job]
    return {
        "poses": [_pose(study, grid, name).model_dump(exclude_defaults=True) for name in names],
        "starts": study.grids[grid].starts,
        "episodes": study.grids[grid].episodes,
        "disturbance": study.grids[grid].disturbance,
        "layout": study.layouts[entry.layout],
        "rollout": study.rollout,
        "render": study.render if entry.network.backbone else None,
    }


def collection(study: Study, model: str, seed: int, grid: str) -> Arguments:
    """Return the settings that turn a grid's recordings into rows."""
    entry = study.resolved(model)
    return {
        "model": model,
        "seed": seed,
        "layout": entry.layout,
        "grid_name": grid,
        "grid": study.grids[grid],
        "trained_at": dataset_poses(study, entry.dataset),
        "rules": study.failures,
    }


def evaluations(study: Study, table: str) -> list[tuple[str, int, str]]:
    """Return the (model, seed, grid) of each episodes file behind a table."""
    entry = study.tables[table]
    runs = [(model, seed) for model in entry.rows for seed in study.seeds_of(model)]
    return [(model, seed, grid) for model, seed in runs for grid in entry.grids]


def subject(study: Study, table: str, caption: bool) -> Subject:
    """Return what a table's outputs show. Only the main table gets the `caption`."""
    entry = study.tables[table]
    labels = {model: study.models[model].label or model for model in entry.rows}
    shown = entry if caption else entry.model_copy(update={"caption": ""})
    return Subject(name=table, table=shown, labels=labels)


def picture(study: Study, name: str) -> Arguments:
    """Return the settings of one figure of the scene."""
    shown = study.pictures
    swept = shown.augmentations if name == "augmentation_grid" else ()
    grids = {
        "distribution_overview": {
            "training": shown.training_cameras,
            "held_out": shown.held_out_cameras,
        },
        "cameras": {grid: grid for grid in [shown.training_cameras, *built_grids(study)]},
    }.get(name, {})
    return {
        "picture": name,
        "look": study.style,
        "augmentations": [(key, study.augmentations[key]) for key in swept],
        "grids": [(title, list(study.grids[grid].cells.values())) for title, grid in grids.items()],
    }


def built_grids(study: Study) -> list[str]:
    """Return the grids of the tables that are built by default."""
    return sorted({grid for table in study.build for grid in study.tables[table].grids})


def video(study: Study, grid: str, cell: str, episode: int) -> Arguments:
    """Return which episode to replay."""
    if episode >= (count := study.grids[grid].episodes):
        raise ViewshiftError(f"the episodes of grids.{grid} run from 0 to {count - 1}")
    return {"pose": _pose(study, grid, cell), "number": episode}


def _pose(study: Study, grid: str, cell: str) -> Pose:
    cells = study.grids[grid].cells
    if cell not in cells:
        raise ViewshiftError(f"grids.{grid}: {unknown('cell', cell, cells)}")
    return cells[cell]
