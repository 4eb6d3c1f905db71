"""LIBERO-Plus's 1,599 cameras, each of which belongs to one task.

Their parameters are those in the names of its tasks (sylvestf/LIBERO-plus, commit 4976dc3).
"""

import csv
from functools import cache
from pathlib import Path

from viewshift.geometry.grid import Grid
from viewshift.geometry.pose import Pose
from viewshift.tasks.catalogue import TaskId

CAMERA_LIST = Path(__file__).with_name("plus.csv")
PLUS_SUITES = "libero_spatial", "libero_object", "libero_goal", "libero_10"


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
