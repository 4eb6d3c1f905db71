"""Whether a model can be run on a grid's cameras and starts, in a task."""

from collections.abc import Iterable

from viewshift.geometry.arena import Arena
from viewshift.geometry.pose import PlacedPose, Pose
from viewshift.geometry.workspace import useless
from viewshift.study.config import Study
from viewshift.tasks.catalogue import TaskId
from viewshift.tasks.naming import TAUGHT_SUITES
from viewshift.tasks.plus import PLUS_SUITES

TRAINED_SUITE = "libero_spatial"
"""The paper's suite, whose scenes can do without their clutter."""
GROCERY_SUITE = "libero_object"
GROCERY_DONORS = [TaskId(GROCERY_SUITE, number) for number in (0, 5, 2)]
"""Between them, these tasks have all ten groceries."""


def bad_layout(study: Study, layout: str, task: TaskId) -> str | None:
    """Return why `task` has no scene with this layout, if it has none."""
    entry = study.layouts[layout]
    if entry.scatter and task.suite != TRAINED_SUITE:
        return f"layouts.{layout}: `scatter` is for a bowl and a plate, not {task}"
    if entry.shuffle and task.suite != GROCERY_SUITE:
        return f"layouts.{layout}: `shuffle` is for {GROCERY_SUITE}, not {task}"
    return None


def unteachable(dataset: str, tasks: list[TaskId]) -> str | None:
    """Return why no built-in model can learn from a data set of `tasks`, if none can."""
    if len(suites := {task.suite for task in tasks}) > 1 or tasks[0].suite not in TAUGHT_SUITES:
        return (
            f"training is for one of {' and '.join(TAUGHT_SUITES)}, and datasets.{dataset} has "
            f"{', '.join(sorted(suites))}. For other tasks, ask for a table of your own policies "
            "alone, as a target or with `build`."
        )
    return None


def wrong_head(study: Study, model: str) -> str | None:
    """Return why a model can't learn from its demos, if it can't."""
    entry, task = study.resolved(model), study.task.id
    dataset, moved = study.datasets[entry.dataset], {entry.augmentation, *entry.schedule.values()}
    if entry.network.is_told:
        imitates = any(study.augmentations[name].camera_moves for name in moved)
        return (
            f"models.{model}: `camera_moves` is for the heads direct and locate" * imitates or None
        )
    if dataset.tasks not in ((), (task,)):
        reason = f"learns `task` alone, {task}, and datasets.{entry.dataset} has others"
    elif task.suite != TRAINED_SUITE:
        reason = f"is for {TRAINED_SUITE} alone, and `task` is {task}"
    elif not (dataset.file or study.layouts[entry.layout].is_the_papers):
        reason = f"can't turn the hand, as the expert does in the layout {entry.layout}"
    else:
        return None
    return (
        f"models.{model}: the head {entry.network.head} {reason}. Choose the head follow or act, "
        "or ask for a table of your own policies alone, as a target or with `build`."
    )


def bad_camera(poses: Iterable[Pose], arena: Arena) -> str | None:
    """Return what is wrong with the first of `poses` that shows nothing of a task in `arena`."""
    return next(filter(None, (useless(pose, arena) for pose in poses)), None)


def misfit(study: Study, model: str, grid: str, task: TaskId) -> str | None:
    """Return why `model` can't be run on `grid` in `task`, if it can't."""
    entry, layout = study.grids[grid], study.resolved(model).layout
    if entry.starts == "libero" and study.layouts[layout].scatter:
        return f"{grid} has LIBERO's starts, which need the full scene, but {model} is on {layout}"
    if model not in study.external and task not in (taught := study.taught(model)):
        return f"{grid} is run in {task}, but {model} learns only {', '.join(map(str, taught))}"
    if getattr(study.models[model], "withheld", None) == "object" and (
        task.suite not in TAUGHT_SUITES or study.layouts[layout].scatter
    ):
        return f"{model} needs a second object, in a full scene of {' or '.join(TAUGHT_SUITES)}"
    if entry.libero_plus and task.suite not in PLUS_SUITES:
        return f"{grid} is run in {task}, but LIBERO-Plus has no cameras for {task.suite}"
    return None


def strange_room(study: Study, grid: str, task: TaskId) -> str | None:
    """Return why a grid's cameras don't suit a task in another room than that of its first task."""
    first, poses = study.tasks_of(grid)[0], study.grids[grid].cells.values()
    if task.arena == first.arena:
        return None
    placed = any(isinstance(pose, PlacedPose) for pose in poses)
    if placed and task.arena.camera_m != first.arena.camera_m:
        return (
            f"grids.{grid} gives positions in the room of {first}, and {task} is in another. "
            "Give moves from the stock camera, or keep to the tasks of one room."
        )
    refusal = bad_camera(poses, task.arena)
    return refusal and f"grids.{grid}, in {task}: {refusal}"
