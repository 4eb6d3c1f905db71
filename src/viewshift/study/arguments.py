"""The settings that each kind of job gets: all that it needs, and nothing that it doesn't."""

from typing import Any

from viewshift.common.errors import ViewshiftError
from viewshift.common.settings import unknown
from viewshift.geometry.pose import Pose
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
    """Return the names of a grid's rollout jobs: one a cell, or one in all for a blind model."""
    return list(study.grids[grid].cells) if study.resolved(model).network.backbone else [WHOLE_GRID]


def rollout(study: Study, model: str, grid: str, job: str) -> Arguments:
    """Return the settings of one rollout job."""
    entry, cells = study.resolved(model), study.grids[grid].cells
    if job != WHOLE_GRID and job not in cells:
        raise ViewshiftError(f"grids.{grid}: {unknown('cell', job, cells)}")
    names = sorted(cells) if job == WHOLE_GRID else [job]
    return {
        "poses": [cells[name].model_dump(exclude_defaults=True) for name in names],
        "starts": study.grids[grid].starts,
        "episodes": study.grids[grid].episodes,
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


def comparison(study: Study, table: str, caption: bool = True) -> Arguments:
    """Return a table's entry and its rows' labels."""
    entry = study.tables[table]
    return {
        "name": table,
        "table": entry if caption else entry.model_copy(update={"caption": ""}),
        "labels": {model: study.resolved(model).label for model in entry.rows},
    }
