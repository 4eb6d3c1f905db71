"""Write each pose of a grid with its camera's position and MuJoCo quaternion."""

from pathlib import Path

import pandas as pd
from scipy.spatial.transform import Rotation

from viewshift.common.settings import csv_text
from viewshift.common.store import replacing
from viewshift.geometry.grid import Grid
from viewshift.geometry.pose import PLACEMENT
from viewshift.tasks.catalogue import TaskId
from viewshift.tasks.plus import cells_on


def main(poses: Path, grid: Grid, tasks: list[TaskId], names: dict[str, str]) -> None:
    rows = []
    for task in tasks:
        named = {"task": str(task)} if len(tasks) > 1 else {}
        for cell, pose in cells_on(grid, task).items():
            camera = pose.camera(task.arena)
            turn = Rotation.from_matrix(camera.axes).as_quat(canonical=True, scalar_first=True)
            placement = dict(zip(PLACEMENT, [*camera.position, *turn], strict=True))
            label = {"name": csv_text(names.get(cell, ""))} if names else {}
            rows.append({**named, "cell": cell, **label, **pose.columns(), **placement})
    with replacing(poses) as scratch:
        pd.DataFrame(rows).round(6).to_csv(scratch, index=False)
