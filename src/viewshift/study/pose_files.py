"""Lists of camera poses, as people save them in CSV or YAML."""

import csv
import re
from pathlib import Path
from typing import Any

import numpy as np
from charset_normalizer import from_bytes
from pydantic import TypeAdapter, ValidationError
from ruamel.yaml import YAML
from ruamel.yaml.error import YAMLError

from viewshift.common.settings import unknown
from viewshift.geometry.camera import Camera, rotation
from viewshift.geometry.grid import MAX_CELLS
from viewshift.geometry.pose import PLACEMENT, Pose

_MAX_BYTES = 10**7
_NUMBER = re.compile(r"[-+]?[\d.]+(e[-+]?\d+)?", re.IGNORECASE)
_LABELS = "cell", "name"
_KEYS = *Pose.model_fields, *PLACEMENT, *_LABELS
Rows = list[tuple[str, dict[str, Any]]]
"""Each pose's values, after where in the file they stand."""


def read_poses(path: Path) -> list[Pose]:
    """Return the poses in a file. A fault is a ValueError that names its place."""
    try:
        if path.suffix.lower() not in (".csv", ".tsv", ".txt", ".yaml", ".yml"):
            raise ValueError("a file of poses ends in .csv or .yaml")
        if path.stat().st_size > _MAX_BYTES:
            raise ValueError(f"a file of poses may have at most {_MAX_BYTES} bytes")
        text = str(from_bytes(path.read_bytes()).best() or "")
        rows = _yaml_rows(text) if path.suffix.lower().startswith(".y") else _csv_rows(text)
        if not 1 <= len(rows) <= MAX_CELLS:
            raise ValueError(f"it needs 1 to {MAX_CELLS} poses, and has {len(rows)}")
        return [_pose(*row) for row in rows]
    except (OSError, ValueError, YAMLError, csv.Error) as error:
        raise ValueError(f"{path}: {getattr(error, 'strerror', error)}") from error


def _yaml_rows(text: str) -> Rows:
    listed = YAML(typ="safe").load(text)
    if not isinstance(listed, list) or not all(isinstance(pose, dict) for pose in listed):
        raise ValueError("it must hold a list of poses, such as `- {theta_deg: 10, phi_deg: 90}`")
    return [(f"pose {number}", pose) for number, pose in enumerate(listed, start=1)]


def _csv_rows(text: str) -> Rows:
    """Skip what stands above the header, comments and empty rows."""
    lines = [(n, line) for n, line in enumerate(text.splitlines(), 1) if line.lstrip()[:1] != "#"]
    headed = [i for i, (_, line) in enumerate(lines) if any(k in _key(line) for k in _KEYS[:-2])]
    if not headed:
        raise ValueError(f"it needs a header with some of {', '.join(_KEYS)}")
    numbers, texts = zip(*lines[headed[0] :], strict=True)
    delimiter = max(";,\t|", key=texts[0].count)
    reader = csv.reader(texts, delimiter=delimiter, skipinitialspace=True)
    keys = [_key(cell) for cell in next(reader)]
    if twice := [key for key in keys if key and keys.count(key) > 1]:
        raise ValueError(f'the column "{twice[0]}" appears twice')
    rows = []
    for cells in reader:
        where = f"line {numbers[reader.line_num - 1]}"
        # No pose is in the thousands, so a comma within a value is a decimal one.
        values = [cell.strip().replace(",", ".").replace("−", "-") for cell in cells]
        if any(values[len(keys) :]):
            raise ValueError(f"{where} has more values than the header has names")
        row = {key: value for key, value in zip(keys, values, strict=False) if key and value}
        # A column of text is a remark. One of numbers may be a misspelt parameter, and is refused.
        numeric = {k: v for k, v in row.items() if k in _KEYS[:-2] or _NUMBER.fullmatch(v)}
        is_total = any(value.lower() in ("total", "sum", "mean") for value in values)
        if row and (is_total or not numeric and len(values) < len(keys)):
            raise ValueError(f"{where} is not a pose")
        if row:
            rows.append((where, numeric))
    return rows


def _key(heading: str) -> str:
    return "_".join(heading.lower().split())


def _pose(where: str, row: dict[str, Any]) -> Pose:
    try:
        if strange := [key for key in row if key not in _KEYS]:
            raise ValueError(unknown("key", str(strange[0]), _KEYS))
        given = {key: value for key, value in row.items() if key not in _LABELS}
        numbers = TypeAdapter(dict[str, float]).validate_python(given)
        placement = {key: numbers.pop(key) for key in PLACEMENT if key in numbers}
        if not placement:
            return Pose(**numbers)
        camera = _camera(placement)
        pose = Pose(**numbers) if numbers else Pose.of(camera)
        if not np.allclose(pose.camera().extrinsics(), camera.extrinsics(), atol=1e-3):
            raise ValueError("its moves and its position and quaternion give different cameras")
        return pose
    except ValidationError as error:
        details = error.errors()[0]
        cause = details["msg"].removeprefix("Value error, ")
        if details["loc"]:
            cause = f"{details['loc'][0]}: {cause}, and is {details['input']!r}"
        raise ValueError(f"{where}: {cause}") from error
    except ValueError as error:
        raise ValueError(f"{where}: {error}") from error


def _camera(placement: dict[str, float]) -> Camera:
    if lacking := [key for key in PLACEMENT if key not in placement]:
        raise ValueError(f"a camera given by its position also needs {', '.join(lacking)}")
    position, [w], vector = np.split(np.array(list(placement.values())), [3, 4])
    sine = np.linalg.norm(vector)
    if not abs(np.hypot(w, sine) - 1) < 0.01:
        raise ValueError("the quaternion's length must be 1")
    angle_deg = np.degrees(2 * np.arctan2(sine, w))
    return Camera(position, rotation(vector / (sine or 1), angle_deg))
