"""A pose as users write it: by moves, or by a place in a declared convention, with any lens."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from importlib import import_module
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np
from pydantic import ValidationError

from viewshift.common.arrays import FloatArray
from viewshift.common.errors import BadValue
from viewshift.common.settings import problem, unknown
from viewshift.geometry.arena import TABLETOP, Arena
from viewshift.geometry.conventions import AXES, Convention, placed_camera
from viewshift.geometry.lens import Lens
from viewshift.geometry.pose import COLUMNS, PLACEMENT, Mount, PlacedPose, Pose, nested

Keys = dict[str, Any]
_MATRICES, _QUATERNIONS = ("matrix", "inverse_matrix"), ("quat_wxyz", "quat_xyzw")
_OWN_WORDS = "calibration_file", "distortion_model", "camera_axes", "frame", *_MATRICES
WORDS = *_OWN_WORDS, *(f"wrist_{key}" for key in _OWN_WORDS)
"""The keys whose values may be text."""
_LISTS = "intrinsics", "distortion", "position", *_QUATERNIONS
KEYS = *COLUMNS, *PLACEMENT, *WORDS, *_LISTS, *(f"wrist_{key}" for key in _LISTS), "lens", "wrist"
_FARTHEST_M = 5


def written_pose(given: Any, arena: Arena, folder: Path = Path()) -> Pose:
    """Return the pose that a dict describes in a room. Its files' paths start from `folder`."""
    if isinstance(given, Pose):
        return given
    if not isinstance(given, Mapping):
        raise BadValue(f"a camera is a dict such as {{theta_deg: 10}}, and this is {given!r:.100}")
    keys = dict(given)
    label = " ".join(str(keys.pop("name", keys.pop("label", ""))).split())
    for key in (key for key in keys if key not in KEYS):
        raise BadValue(unknown("key", str(key), KEYS))
    try:
        keys = nested(_with_lens(keys, folder)) | {"label": label}
        if isinstance(keys.get("wrist"), Mapping):
            keys["wrist"] = _mount(nested(_with_lens(dict(keys["wrist"]), folder)), folder)
        return _pose(keys, arena, folder)
    except ValidationError as error:
        path, text = problem(error.errors()[0])
        raise BadValue(": ".join([*path[-1:], text])) from None
    except ValueError as error:
        raise BadValue(str(error)) from None


def _pose(keys: Keys, arena: Arena, folder: Path) -> Pose:
    placement = _placement(keys, ("world", "base"), folder)
    written = Pose.model_validate(keys)
    if not placement:
        return written
    camera = placed_camera(*placement, written.lens or written.fovy_deg, arena)
    if keys.keys() & Pose.moves():
        # Our own lists of poses give both.
        if not np.allclose(written.camera(arena).extrinsics(), camera.extrinsics(), atol=1e-3):
            raise ValueError("its moves and its position and quaternion give different cameras")
        return written
    if on_base := placement[2].frame == "base":
        camera = replace(camera, position=camera.position - arena.base_m + TABLETOP.base_m)
        arena = TABLETOP
    if np.abs((camera.position - arena.camera.position) @ arena.camera.axes).max() > 2:
        raise ValueError("its position must be in metres, within 2 of the stock camera")
    moves = Pose.of(camera, arena).model_dump(include=set(Pose.moves()))
    return (Pose if on_base else PlacedPose).model_validate(keys | moves | {"on_base": on_base})


def _mount(keys: Keys, folder: Path) -> Keys:
    try:
        if placement := _placement(keys, ("hand",), folder):
            position, turn, convention = placement
            moves = Mount.moves_to(convention.camera(position, turn))
            if keys.keys() & moves.keys():
                raise ValueError("give its moves or its place, and not both")
            keys |= moves
        return dict(Mount.model_validate(keys))
    except ValidationError as error:
        path, text = problem(error.errors()[0])
        raise ValueError(": ".join(["wrist", *path[-1:], text])) from None
    except ValueError as error:
        raise ValueError(f"wrist: {error}") from None


def _placement(
    keys: Keys, frames: tuple[str, ...], folder: Path
) -> tuple[FloatArray, FloatArray, Convention] | None:
    """Take out the keys that place a camera. Return a position, a rotation, and what they mean."""
    declared: Keys = {key: keys.pop(key) for key in ("camera_axes", "frame") if key in keys}
    if keys.keys() & set(PLACEMENT):
        if lacking := [key for key in PLACEMENT if key not in keys]:
            raise ValueError(f"a camera given by its position also needs {', '.join(lacking)}")
        if keys.keys() & {"position", "quat_wxyz"}:
            raise ValueError("it gives the camera's place twice")
        values = [_numbers(key, keys.pop(key), 1)[0] for key in PLACEMENT]
        keys |= {"position": values[:3], "quat_wxyz": values[3:]}
        # These columns have a convention of their own.
        declared = {"camera_axes": "mujoco", "frame": "world"} | declared
    forms = [key for key in (*_MATRICES, *_QUATERNIONS) if key in keys]
    if not forms and "position" not in keys:
        return None
    if len(forms) != 1 or ("position" in keys) != (forms[0] in _QUATERNIONS):
        raise ValueError(
            "place a camera by one of `matrix`, `inverse_matrix`, or `position` with "
            "`quat_wxyz` or `quat_xyzw`"
        )
    axes, frame = (
        _declared(declared, *pair) for pair in (("camera_axes", AXES), ("frame", frames))
    )
    form, value = forms[0], keys.pop(forms[0])
    if form in _MATRICES:
        position, turn = _parts(form, value, folder)
        convention = Convention(axes, direction=form, frame=frame)
    else:
        position, turn = _numbers("position", keys.pop("position"), 3), _numbers(form, value, 4)
        if not abs(np.linalg.norm(turn) - 1) < 0.01:
            raise ValueError("the quaternion's length must be 1")
        convention = Convention(axes, order=form.removeprefix("quat_"), frame=frame)
    for name, metres in zip(PLACEMENT, position, strict=False):
        if abs(metres) > _FARTHEST_M:
            raise ValueError(f"{name} is {metres:g}, and must be in metres, within ±{_FARTHEST_M}")
    return position, turn, convention


def _declared(declared: Keys, key: str, known: Any) -> str:
    if key not in declared:
        raise ValueError(f"declare `{key}`, which is never guessed: {' or '.join(known)}")
    if (word := str(declared[key]).strip().lower()) not in known:
        raise ValueError(unknown(key, word, known))
    return word


def _parts(form: str, value: Any, folder: Path) -> tuple[FloatArray, FloatArray]:
    """Return the translation and the rotation of a 4 × 4 or 3 × 4 matrix, or of a file's."""
    if isinstance(value, (str, PathLike)) and form in _MATRICES:
        return _parts(f"{form} in {value}", _read("read_matrix", folder, value), folder)
    matrix = _numbers(form, value, 16, 12).reshape(-1, 4)
    if not np.allclose(matrix[3:], [0, 0, 0, 1], atol=1e-6):
        raise ValueError(f"the last row of {form} must be 0, 0, 0, 1. Is it transposed?")
    left, scales, right = np.linalg.svd(matrix[:3, :3])
    if not np.allclose(scales, 1, atol=0.01) or np.linalg.det(matrix[:3, :3]) < 0:
        raise ValueError(f"the upper left 3 × 3 of {form} is not a rotation")
    return matrix[:3, 3], left @ right


def _with_lens(keys: Keys, folder: Path) -> Keys:
    """Return `keys` with a calibration's file, matrix and coefficients as single numbers."""
    if (file := keys.pop("calibration_file", None)) is None:
        return _spread(keys)
    stored = _read("read_calibration", folder, file)
    try:
        if twice := keys.keys() & (stored.keys() | Lens.model_fields.keys() - {"width", "height"}):
            raise ValueError(f"the file gives `{min(twice)}` already, so leave it out of the pose")
        keys = _spread(keys | stored)
        Lens.model_validate({key: keys[key] for key in Lens.model_fields if key in keys})
        return keys
    except ValidationError as error:
        path, text = problem(error.errors()[0])
        raise ValueError(": ".join([str(file), *path, text])) from None
    except ValueError as error:
        raise ValueError(f"{file}: {error}") from None


def _spread(keys: Keys) -> Keys:
    model = str(keys.pop("distortion_model", None) or "")
    if model.strip().lower() not in ("", "plumb_bob"):
        raise ValueError(f'the distortion model is "{model}", and only plumb_bob can be applied')
    single: Keys = {}
    if "intrinsics" in keys:
        fx, skew, cx, zero, fy, cy, *last = _numbers("the camera matrix", keys.pop("intrinsics"), 9)
        if skew or zero or last != [0, 0, 1]:
            raise ValueError("the camera matrix must be [[fx, 0, cx], [0, fy, cy], [0, 0, 1]]")
        if not keys.keys() >= {"width", "height"}:
            raise ValueError("give the `width` and `height` of the frames that were calibrated")
        single |= {"fx": fx, "fy": fy, "cx": cx, "cy": cy}
    if "distortion" in keys:
        values = _numbers("the distortion", keys.pop("distortion"), 5, 0, 4, 8, 12, 14)
        if values[5:].any():
            raise ValueError("the distortion has more than plumb_bob's five coefficients")
        if len(values) == 4 and values.any() and not model:
            raise ValueError(
                "four coefficients may be a fisheye's, which can't be applied. "
                "If they are k1, k2, p1 and p2, set `distortion_model: plumb_bob`"
            )
        single |= dict(zip(("k1", "k2", "p1", "p2", "k3"), values, strict=False))
    if twice := keys.keys() & single.keys():
        raise ValueError(f"`{min(twice)}` is given twice")
    return keys | single


def _numbers(name: str, value: Any, *counts: int) -> FloatArray:
    try:
        numbers = np.array(value, float).ravel()
    except (TypeError, ValueError):
        numbers = np.array([np.nan])
    if len(numbers) not in counts or not np.isfinite(numbers).all():
        wanted = f"{counts[0]} numbers" if counts[0] > 1 else "a number"
        raise ValueError(f"{name} must be {wanted}, and is {' '.join(repr(value).split()):.200}")
    return numbers


def _read(reader: str, folder: Path, name: Any) -> Any:
    """Call one of the readers of files. They need packages that the core does without."""
    try:
        files = import_module("viewshift.geometry.calibration_files")
    except ModuleNotFoundError as error:
        raise ValueError(f"to read {name}, install viewshift's extra `calibration`") from error
    read: Callable[[Path], Any] = getattr(files, reader)
    path = folder / Path(str(name)).expanduser()
    try:
        return read(path)
    except (OSError, ValueError, EOFError) as error:
        raise ValueError(f"{path}: {getattr(error, 'strerror', error)}") from None
