"""Lists of camera poses, as people save them in CSV or YAML."""

import csv
from pathlib import Path
from typing import Any

from charset_normalizer import from_bytes
from ruamel.yaml import YAML
from ruamel.yaml.error import MarkedYAMLError, YAMLError

from viewshift.common.settings import unknown
from viewshift.geometry.arena import Arena
from viewshift.geometry.grid import MAX_CELLS
from viewshift.geometry.pose import Pose
from viewshift.geometry.workspace import sunken
from viewshift.geometry.written import KEYS, written_pose
from viewshift.study.pose_tables import NAMES, Rows, csv_rows, is_label

_MAX_BYTES = 10**7


def read_poses(path: Path, arena: Arena) -> list[Pose]:
    """Return the poses in a file, for a room. A fault is a ValueError that names its place."""
    try:
        if path.suffix.lower() not in (".csv", ".tsv", ".txt", ".yaml", ".yml"):
            raise ValueError("a file of poses ends in .csv or .yaml")
        if path.stat().st_size > _MAX_BYTES:
            raise ValueError(f"a file of poses may have at most {_MAX_BYTES} bytes")
        text = str(from_bytes(path.read_bytes()).best() or "")
        rows = _yaml_rows(text) if path.suffix.lower().startswith(".y") else csv_rows(text)
        if not 1 <= len(rows) <= MAX_CELLS:
            raise ValueError(f"it needs 1 to {MAX_CELLS} poses, and has {len(rows)}")
        poses: dict[str, tuple[str, Pose]] = {}
        for where, row in rows:
            pose = _pose(where, row, arena, path.parent)
            if (first := poses.setdefault(pose.name, (where, pose))[0]) != where:
                raise ValueError(f"{where} repeats {first}; raise `episodes` to run it more often")
            if refusal := sunken(pose, arena):
                raise ValueError(f"{where}: {refusal}")
        return [pose for _, pose in poses.values()]
    except (OSError, ValueError, YAMLError, csv.Error) as error:
        raise ValueError(f"{path}: {getattr(error, 'strerror', error)}") from error


def _yaml_rows(text: str) -> Rows:
    try:
        listed = YAML(typ="safe").load(text)
    except MarkedYAMLError as error:
        raise ValueError(f"line {error.problem_mark.line + 1}: {error.problem}") from error
    if not isinstance(listed, list) or not all(isinstance(pose, dict) for pose in listed):
        raise ValueError("it must hold a list of poses, such as `- {theta_deg: 10, phi_deg: 90}`")
    return [(f"pose {number}", pose) for number, pose in enumerate(listed, start=1)]


def _pose(where: str, row: dict[str, Any], arena: Arena, folder: Path) -> Pose:
    try:
        given = {key: value for key, value in row.items() if not is_label(str(key))}
        if strange := [key for key in given if key not in KEYS]:
            raise ValueError(
                f"{unknown('key', str(strange[0]), KEYS)} For a remark, call it `note`."
            )
        # As text, YAML's `yes` and `no` don't pass for 1 and 0.
        given = {k: str(v) if isinstance(v, bool) else v for k, v in given.items()}
        name = next((row[key] for key in NAMES if row.get(key) is not None), "")
        return written_pose(given | {"name": name}, arena, folder)
    except ValueError as error:
        raise ValueError(f"{where}: {error}") from error
