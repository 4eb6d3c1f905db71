"""LIBERO-Plus's 1,599 cameras, each of which belongs to one task.

Their parameters are those in the names of its tasks (sylvestf/LIBERO-plus, commit 4976dc3).
"""

import csv
from collections.abc import Sequence
from functools import cache
from pathlib import Path

import numpy as np

from viewshift.common.errors import ViewshiftError
from viewshift.geometry.camera import Camera
from viewshift.geometry.grid import Grid
from viewshift.geometry.pose import Pose
from viewshift.tasks.catalogue import TaskId

CAMERA_LIST = Path(__file__).with_name("plus.csv")
PLUS_SUITES = "libero_spatial", "libero_object", "libero_goal", "libero_10"
_NEAR_M, _NEAR_DEG = 0.02, 2


@cache
def _rows() -> list[dict[str, str]]:
    with CAMERA_LIST.open(encoding="utf-8") as file:
        return list(csv.DictReader(file))


@cache
def plus_cameras(task: TaskId) -> dict[int, Pose]:
    """Return a task's cameras by LIBERO-Plus's `id`, which is unique within a suite."""
    name = str(task)
    return {
        int(row["id"]): Pose.model_validate({k: row[k] for k in row.keys() - {"task", "id"}})
        for row in _rows()
        if row["task"] == name
    }


def cells_on(grid: Grid, task: TaskId) -> dict[str, Pose]:
    """Return the cells that `grid` has on `task`."""
    if not grid.libero_plus:
        return grid.cells
    poses = list(plus_cameras(task).values())
    count = len(poses) if grid.libero_plus == "all" else min(grid.libero_plus, len(poses))
    picked = (poses[(2 * n + 1) * len(poses) // (2 * count)] for n in range(count))
    return {pose.name: pose for pose in picked}


def cells_apart(grid: Grid, avoids: Sequence[Grid], tasks: Sequence[TaskId]) -> list[Pose]:
    """Return the poses of `grid`, but for any within 2 cm and 2° of a camera that it `avoids`."""
    avoided = [
        pose.camera(task.arena)
        for other in avoids
        for task in tasks
        for pose in cells_on(other, task).values()
    ]
    positions = np.reshape([camera.position for camera in avoided], (-1, 3))
    axes = np.reshape([camera.axes for camera in avoided], (-1, 9))

    def is_near(camera: Camera) -> bool:
        cosines = (axes @ camera.axes.ravel() - 1) / 2
        gaps_m = np.linalg.norm(positions - camera.position, axis=1)
        return bool(((gaps_m <= _NEAR_M) & (cosines >= np.cos(np.radians(_NEAR_DEG)))).any())

    poses = [pose for pose in grid.cells.values() if not is_near(pose.camera(tasks[0].arena))]
    if not poses:
        raise ViewshiftError("each of a data set's cameras is near one that it `avoids`")
    return poses
