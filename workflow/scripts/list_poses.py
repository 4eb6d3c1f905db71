"""Write each pose of a grid with its camera's position and MuJoCo quaternion."""

from pathlib import Path

import pandas as pd
from scipy.spatial.transform import Rotation

from viewshift.common.store import replacing
from viewshift.geometry.grid import Grid
from viewshift.geometry.pose import PLACEMENT


def main(poses: Path, grid: Grid) -> None:
    rows = []
    for cell, pose in grid.cells.items():
        camera = pose.camera()
        quaternion = Rotation.from_matrix(camera.axes).as_quat(canonical=True, scalar_first=True)
        placement = dict(zip(PLACEMENT, [*camera.position, *quaternion], strict=True))
        rows.append({"cell": cell, **pose.model_dump(), **placement})
    with replacing(poses) as scratch:
        pd.DataFrame(rows).round(6).to_csv(scratch, index=False)
