"""Read OpenCV's and ROS's calibration files, and files that hold one matrix."""

import re
from pathlib import Path
from typing import Any

import cv2
import numpy as np
from charset_normalizer import from_bytes
from ruamel.yaml import YAML
from ruamel.yaml.error import YAMLError

_MAX_BYTES = 10**7
# Each of our keys, with the names that it goes by, in small letters and with no underscores.
_NAMES = {
    "intrinsics": ("cameramatrix", "k", "mtx", "intrinsics", "intrinsicmatrix"),
    "distortion": ("distortioncoefficients", "d", "distcoeffs", "distcoeff", "dist", "distortion"),
    "distortion_model": ("distortionmodel",),
    "width": ("imagewidth", "width"),
    "height": ("imageheight", "height"),
}


def read_calibration(path: Path) -> dict[str, Any]:
    """Return those of `_NAMES` that a file gives. A fault is a ValueError."""
    given = {re.sub("[_ ]", "", str(key)).lower(): value for key, value in _entries(path).items()}
    found: dict[str, Any] = {}
    for key, names in _NAMES.items():
        if len(present := [name for name in names if name in given]) > 1:
            raise ValueError(f"it gives the {key} twice, as {present[0]} and {present[1]}")
        for value in (given[name] for name in present):
            found[key] = value.get("data") if isinstance(value, dict) else value
    if "intrinsics" not in found:
        raise ValueError("it has no camera_matrix, as OpenCV writes it, and no K, as ROS does")
    if "distortion" not in found:
        raise ValueError("it has no distortion_coefficients, and no D. For none, give five zeros")
    if str(given.get("fisheyemodel", 0)) not in ("0", "0.0", "False"):
        found["distortion_model"] = "fisheye"
    window = given["roi"].get("width") if isinstance(given.get("roi"), dict) else 0
    if window not in (0, found.get("width")) or {given.get("binningx"), given.get("binningy")} - {
        None,
        0,
        1,
    }:
        raise ValueError("it has binning or a region of interest. Give K for the frames as sent")
    return found


def read_matrix(path: Path) -> Any:
    """Return the numbers in a NumPy, text, CSV, YAML or JSON file."""
    if path.suffix.lower() == ".npy":
        return np.load(path)
    if path.suffix.lower() == ".npz":
        raise ValueError("an .npz file may hold several arrays. Save the matrix with numpy.save")
    if path.suffix.lower() in (".yaml", ".yml", ".json", ".xml"):
        entries = _entries(path, lone="matrix")
        if len(entries) != 1:
            raise ValueError(
                f"it must hold one matrix alone, and has {', '.join(map(str, entries))}"
            )
        return next(iter(entries.values()))
    text = _text(path).replace("−", "-")
    # Where semicolons or tabs part the numbers, a comma is a decimal one.
    text = text.replace(",", "." if re.search(r"\d[\s\"]*[;\t][\s\"]*[-+\d]", text) else " ")
    rows: list[list[float]] = []
    for number, line in enumerate(text.splitlines(), start=1):
        cells = re.sub(r'[][;"]', " ", line).split()
        if not cells or cells[0].startswith("#") or not rows and cells[0][0].isalpha():
            continue
        try:
            rows.append(list(map(float, cells)))
        except ValueError as error:
            raise ValueError(f"line {number}: {error}") from None
    if (counts := list(map(len, rows))) not in ([4] * 4, [4] * 3, [16], [12]):
        raise ValueError(f"it needs 3 or 4 rows of 4 numbers, and its rows have {counts!r:.60}")
    return rows


def _text(path: Path) -> str:
    if path.stat().st_size > _MAX_BYTES:
        raise ValueError(f"it may have at most {_MAX_BYTES} bytes")
    if not (text := str(from_bytes(path.read_bytes()).best() or "").strip("\ufeff")).strip():
        raise ValueError("it is empty, or not text")
    return "\n".join(text.splitlines())


def _entries(path: Path, lone: str | None = None) -> dict[Any, Any]:
    """Return a file's top-level entries. A list goes under the key `lone`."""
    if path.suffix.lower() in (".npy", ".npz", ".p", ".pickle", ".pkl"):
        raise ValueError("a calibration must be a YAML, JSON or XML file. Or give its `intrinsics`")
    text = _text(path)
    if re.search("opencv[-_](matrix|storage)|%YAML:", text):
        return _stored_by_opencv(text.lstrip())
    try:
        # `rostopic echo` ends each message with ---, and may have printed several.
        content = next(filter(None, YAML(typ="safe").load_all(text)), None)
    except YAMLError as error:
        raise ValueError(
            " ".join(str(error).replace('in "<unicode string>",', "at").split())
        ) from None
    if lone and isinstance(content, list):
        return {lone: content}
    if not isinstance(content, dict):
        raise ValueError("it is not a YAML, JSON or XML file of named values")
    return content


def _stored_by_opencv(text: str) -> dict[str, Any]:
    if not text.startswith(("<", "{")):
        # OpenCV wants its header on the very first line.
        text = "%YAML:1.0\n" + re.sub(r"(?m)^%YAML.*\n", "", text)
    try:
        storage = cv2.FileStorage(text + "\n", cv2.FILE_STORAGE_READ | cv2.FILE_STORAGE_MEMORY)
        names = storage.root().keys()
        if twice := [name for name in names if names.count(name) > 1]:
            raise ValueError(f"it gives {twice[0]} twice")
        return {name: _value(storage.getNode(name)) for name in names}
    except (cv2.error, SystemError) as error:
        cause = str(error.__cause__ or error).strip().rpartition("error: ")[2]
        raise ValueError(f"OpenCV can't read it: {cause}") from None


def _value(node: Any) -> Any:
    if node.isSeq():
        return [_value(node.at(index)) for index in range(node.size())]
    if node.isMap():
        return _value(node.getNode("data")) if "data" in node.keys() else None  # noqa: SIM118
    return node.string() if node.isString() else node.real()
