"""Whether a model can be run on a grid's cameras and starts, in a task."""

from collections.abc import Iterable

from viewshift.geometry.arena import Arena
from viewshift.geometry.pose import PlacedPose, Pose
from viewshift.geometry.workspace import useless
from viewshift.study.config import Study
from viewshift.tasks.catalogue import TaskId
from viewshift.tasks.plus import PLUS_SUITES

TRAINED_SUITE = "libero_spatial"
"""The one suite for which there are demos, and whose scenes can do without their clutter."""


def bad_camera(poses: Iterable[Pose], arena: Arena) -> str | None:
    """Return what is wrong with the first of `poses` that shows nothing of a task in `arena`."""
    return next(filter(None, (useless(pose, arena) for pose in poses)), None)


def misfit(study: Study, model: str, grid: str, task: TaskId) -> str | None:
    """Return why `model` can't be run on `grid` in `task`, if it can't."""
    entry, layout = study.grids[grid], study.resolved(model).layout
    if entry.starts == "libero" and study.layouts[layout].scatter:
        return f"{grid} has LIBERO's starts, which need the full scene, but {model} is on {layout}"
    if model not in study.external and task != study.task.id:
        return f"{grid} is run in {task}, but {model} learns only {study.task.id}"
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
