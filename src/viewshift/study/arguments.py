"""The settings that each kind of job gets: all that it needs, and nothing that it doesn't."""

from itertools import product
from typing import Any

from viewshift.common.errors import ViewshiftError
from viewshift.common.settings import unknown
from viewshift.evaluate.settings import Trial
from viewshift.geometry.grid import Grid
from viewshift.geometry.lens import sides
from viewshift.geometry.pose import Pose
from viewshift.render.settings import Look
from viewshift.report.settings import LOSS_PLOTS, PLOTS, Subject
from viewshift.study.config import Study
from viewshift.study.fit import misfit
from viewshift.study.paths import task_wildcard
from viewshift.tasks.catalogue import TaskId, in_order
from viewshift.tasks.plus import cells_apart

Arguments = dict[str, Any]
WHOLE_GRID = "all"
_OPENPI_REPLAN_STEPS, _FILM_HEIGHT = 5, 360


def cameras(study: Study, grid: str) -> Grid:
    """Return a grid's cameras alone, so that a change to its episodes renders nothing again."""
    entry = study.grids[grid]
    keys = "axes", "poses", "random", "libero_plus"
    return Grid.model_construct(**{key: getattr(entry, key) for key in keys})


def dataset_cameras(study: Study, dataset: str) -> Arguments:
    """Return the cameras that a data set is rendered from, and those that it keeps away from."""
    entry = study.datasets[dataset]
    avoids = [cameras(study, grid) for grid in entry.avoids]
    return {"grid": cameras(study, entry.cameras), "avoids": avoids}


def training(study: Study, model: str, seed: int) -> Arguments:
    """Return the settings of a training run."""
    entry = study.resolved(model)
    names = {0.0: entry.augmentation, **entry.schedule} if entry.network.backbone else {}
    schedule = {share: study.augmentations[name] for share, name in names.items()}
    return {
        "network": entry.network,
        "training": entry.training,
        "schedule": dict(sorted(schedule.items())),
        "seed": seed,
    }


def demo_file(study: Study, dataset: str, split: str) -> Arguments:
    """Return which demos to read from a data set's file."""
    entry = study.datasets[dataset]
    return {
        "split": split,
        "count": entry.demos if "demos" in entry.model_fields_set else None,
        "validation_count": entry.validation_demos,
        "named": bool(entry.tasks) or "task" in study.model_fields_set,
    }


def dataset_tasks(study: Study, dataset: str) -> list[TaskId]:
    """Return the tasks of which a data set has demos."""
    return list(study.datasets[dataset].tasks or [study.task.id])


def exported(study: Study, dataset: str, form: str) -> Arguments:
    """Return how a data set is written for another trainer."""
    entry, tasks = study.datasets[dataset], dataset_tasks(study, dataset)
    poses = cells_apart(tasks=tasks, **dataset_cameras(study, dataset))
    return {
        "form": form,
        "poses": poses,
        "names": names(study, entry.cameras),
        # One camera would give the same episode twice.
        "views": min(entry.views, len(poses)),
        "look": Look(resolution=study.export.resolution, detail=study.render.detail),
        "mirrored": form == "lerobot" and study.export.mirrored,
    }


def export(study: Study, model: str) -> Arguments:
    """Return which step of its run a model is, and what it does without."""
    entry = study.resolved(model)
    number = entry.checkpoint and entry.checkpoint.number or entry.training.checkpoints
    without = sorted(set(entry.checkpoint.without)) if entry.checkpoint else []
    return {"step": entry.training.checkpoint_step(number), "without": without}


def _cells_per_job(study: Study, model: str) -> int | None:
    if policy := study.models[model].policy:
        return policy.cells_per_job
    if study.job_per == "grid" or not study.render_of(model):
        return None
    return 1 if study.job_per == "cell" else study.job_per


def jobs(study: Study, model: str, grid: str, task: TaskId) -> list[str]:
    """Return the names of a grid's rollout jobs in a task: each its first cell's, or one in all."""
    size = _cells_per_job(study, model)
    return list(study.cells(grid, task))[::size] if size else [WHOLE_GRID]


def poses_of(study: Study, model: str, grid: str, task: TaskId, job: str) -> list[Pose]:
    """Return the poses that a rollout job runs."""
    cells, size = study.cells(grid, task), _cells_per_job(study, model) or 1
    if job == WHOLE_GRID:
        return [cells[name] for name in sorted(cells)]
    first = _pose(study, grid, task, job)
    return [first] if size == 1 else list(cells.values())[list(cells).index(job) :][:size]


def job_of(study: Study, model: str, grid: str, task: TaskId, cell: str) -> str:
    """Return the rollout job that runs `cell`."""
    size, cells = _cells_per_job(study, model), list(study.cells(grid, task))
    index = cells.index(_pose(study, grid, task, cell).name)
    return cells[index // size * size] if size else WHOLE_GRID


def rollout(study: Study, model: str, grid: str, task: TaskId, job: str) -> Arguments:
    """Return the settings of one rollout job."""
    if reason := misfit(study, model, grid, task):
        raise ViewshiftError(reason)
    entry, poses = study.grid_for(model, grid), poses_of(study, model, grid, task, job)
    trial = Trial(
        task=task,
        starts=entry.starts,
        first_start=entry.first_start,
        fixture_seed=study.task.fixture_seed,
        episodes=entry.episodes,
        disturbance=entry.disturbance,
        layout=study.layouts[study.resolved(model).layout],
        rollout=study.resolved(model).rollout.of(entry, task),
        render=study.render_of(model),
        withheld=getattr(study.models[model], "withheld", None),
    )
    return {"poses": [pose.model_dump(exclude_defaults=True) for pose in poses], "trial": trial}


def external(study: Study, model: str, seed: int) -> Arguments:
    """Return what decides a user's policy's actions, apart from its files and code."""
    policy = study.external[model]
    is_openpi = bool(policy.server) and policy.protocol == "openpi"
    return {
        "seed": seed,
        "replan_steps": policy.replan_steps or (_OPENPI_REPLAN_STEPS if is_openpi else None),
        "identity": {
            "class": policy.class_,
            "options": policy.options,
            "version": policy.version,
            "image_size": policy.image_size if is_openpi else None,
            "protocol": policy.server and policy.protocol,
            "observation_params": policy.observation_params,
        },
    }


def _trained_at(study: Study, model: str) -> Grid:
    policy = study.models[model].policy
    grid = policy.trained_at if policy else study.datasets[study.resolved(model).dataset].cameras
    return cameras(study, grid) if grid else Grid(poses=(Pose(),))


def names(study: Study, grid: str) -> dict[str, str]:
    """Return the user's own name for each cell that has one."""
    return {pose.name: pose.label for pose in study.grids[grid].poses if pose.label}


def collection(study: Study, model: str, seed: int, grid: str) -> Arguments:
    """Return the settings that turn a grid's recordings into rows."""
    return {
        "model": model,
        "seed": seed,
        "layout": study.resolved(model).layout,
        "grid_name": grid,
        "grid": study.grid_for(model, grid).plain(),
        "names": names(study, grid),
        "trained_at": _trained_at(study, model),
        "rules": study.failures,
    }


def plots(study: Study, table: str) -> list[str]:
    """Return the names of a table's figures."""
    entry = study.tables[table]
    trained = any(model not in study.external for model in entry.rows)
    return [plot for plot in PLOTS[entry.kind] if trained or plot not in LOSS_PLOTS]


def evaluations(study: Study, table: str) -> list[Arguments]:
    """Return the wildcards of each episodes file behind a table.

    A table with other tasks than its grid's reads a file for each task, which tables can share.
    """
    entry, files = study.tables[table], []
    for model in entry.rows:
        for seed, grid in product(study.seeds_of(model), entry.grid):
            tasks = study.tasks_of(grid, table)
            parts = [""] if tasks == study.tasks_in_file(model, grid) else map(task_wildcard, tasks)
            files += [{"model": model, "seed": seed, "grid": grid, "task": p} for p in parts]
    return files


def has_many_tasks(study: Study, table: str) -> bool:
    """Return whether a table pools tasks."""
    return len({t for grid in study.tables[table].grid for t in study.tasks_of(grid, table)}) > 1


def listing(study: Study, grid: str) -> Arguments:
    """Return a grid, and the tasks in which its cameras differ."""
    users = [name for name, table in study.tables.items() if grid in table.grid]
    tasks = in_order({task for table in [None, *users] for task in study.tasks_of(grid, table)})
    entry = study.grids[grid]
    by_room = {task.arena.camera_m: task for task in reversed(tasks)}.values()
    shown = [task for task in tasks if entry.libero_plus or task in by_room]
    return {"grid": entry.plain(), "tasks": list(map(str, shown)), "names": names(study, grid)}


def subject(study: Study, table: str, caption: bool) -> Subject:
    """Return what a table's outputs show. Only the main table gets the `caption`."""
    entry = study.tables[table]
    labels = {model: study.models[model].label or model for model in entry.rows}
    shown = entry if caption else entry.model_copy(update={"caption": ""})
    grids = {grid: text for grid in entry.grid if (text := study.grids[grid].label)}
    return Subject(name=table, table=shown, labels=labels, grid_labels=grids)


def picture(study: Study, name: str) -> Arguments:
    """Return the settings of one figure of the scene."""
    shown, task = study.pictures, shown_task(study)
    swept = shown.augmentations if name == "augmentation_grid" else ()
    grids = {
        "distribution_overview": {
            "training": shown.training_cameras,
            "held_out": shown.held_out_cameras,
        },
        "cameras": {grid: grid for grid in shown_grids(study)},
    }.get(name, {})
    return {
        "picture": name,
        "look": study.style,
        "augmentations": [(key, study.augmentations[key]) for key in swept],
        "grids": [(title, list(study.cells(grid, task).values())) for title, grid in grids.items()],
        "names": {title: names(study, grid) for title, grid in grids.items()},
    }


def trains(study: Study) -> bool:
    """Return whether a run with no target has a built-in model, or no table at all."""
    rows = {model for table in study.build for model in study.tables[table].rows}
    return not rows or bool(rows - study.external.keys())


def shown_grids(study: Study) -> list[str]:
    """Return the training cameras, if any, and the grids of the tables that `build` names."""
    built = sorted({grid for table in study.build for grid in study.tables[table].grid})
    return [study.pictures.training_cameras] * trains(study) + built


def shown_task(study: Study) -> TaskId:
    """Return the task in which the cameras are pictured: the first that is evaluated."""
    firsts = (study.tasks_of(study.tables[table].grid[0], table)[0] for table in study.build)
    return study.task.id if trains(study) else next(firsts)


def video(study: Study, grid: str, task: TaskId, cell: str, episode: int) -> Arguments:
    """Return which episode to replay."""
    if episode >= (count := study.grids[grid].episodes):
        raise ViewshiftError(f"the episodes of grids.{grid} run from 0 to {count - 1}")
    return {"pose": _pose(study, grid, task, cell), "number": episode}


def films(study: Study, model: str, grid: str, tasks: list[TaskId]) -> Arguments:
    """Return the settings of the films of failures. Their frames have the shape of the policy's."""
    height, width = sides((study.render_of(model) or study.render).resolution)
    holders: dict[str, dict[str, int]] = {str(task): {} for task in tasks}
    recordings = ((task, job) for task in tasks for job in jobs(study, model, grid, task))
    for number, (task, job) in enumerate(recordings):
        holders[str(task)] |= {p.name: number for p in poses_of(study, model, grid, task, job)}
    return {
        "tasks": list(holders),
        "holders": holders,
        "grid": study.grids[grid].plain(),
        "size": [_FILM_HEIGHT, 2 * round(_FILM_HEIGHT * min(width / height, 3) / 2)],
        "most": study.failure_videos,
    }


def _pose(study: Study, grid: str, task: TaskId, cell: str) -> Pose:
    cells = study.cells(grid, task)
    if cell not in cells:
        raise ViewshiftError(f"grids.{grid}: {unknown('cell', cell, cells)}")
    return cells[cell]
