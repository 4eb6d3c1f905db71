"""Name the way in which an episode failed, from its recorded trajectory."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from viewshift.common.arrays import FloatArray
from viewshift.data.rim import RIM_GRASP_M
from viewshift.evaluate.records import Outcome, Trace
from viewshift.evaluate.settings import FailureRules

FAILURES = (
    "never_closed",
    "wrong_target",
    "drift",
    "closed_early",
    "slipped",
    "dropped",
    "misplaced",
    "never_released",
)
UNFINISHED = "unfinished"
"""Any failure at a goal that is not to move one object."""


class Band(NamedTuple):
    """An upright ring about an object's origin, in metres."""

    inner: float
    outer: float
    low: float
    high: float


_RIM_RADIUS_M = float(np.hypot(*RIM_GRASP_M[:2]))
RIM = Band(_RIM_RADIUS_M, _RIM_RADIUS_M, RIM_GRASP_M[2], RIM_GRASP_M[2])
Grasp = Band | Sequence[float]
"""From the object's origin to the right grasp: one point, or any point in a band."""


def _from_grasp(points: FloatArray, origins: FloatArray, grasp_m: Grasp) -> FloatArray:
    """Return (..., 3) `points` relative to the nearest right grasp on objects at `origins`."""
    offsets = points - origins
    if not isinstance(grasp_m, Band):
        return offsets - grasp_m
    x, y, z = np.moveaxis(offsets, -1, 0)
    angles, radii = np.arctan2(y, x), np.hypot(x, y).clip(grasp_m.inner, grasp_m.outer)
    nearest = radii * np.cos(angles), radii * np.sin(angles), z.clip(grasp_m.low, grasp_m.high)
    return np.array(offsets - np.stack(nearest, axis=-1))


def _grasp_offset(trace: Trace, grasp_m: Grasp) -> FloatArray | None:
    """Return the target at the first command to close, relative to the right grasp."""
    if not trace.closing.any():
        return None
    step = trace.closing.argmax()
    return _from_grasp(trace.goal[step], trace.object_position[step - 1], grasp_m)


def grasp_error_m(trace: Trace, grasp_m: Grasp = RIM_GRASP_M) -> float | None:
    """Return how far the predicted grasp was from the right one, if the gripper ever closed."""
    offset = _grasp_offset(trace, grasp_m)
    return None if offset is None else float(np.linalg.norm(offset))


def failure(
    outcome: Outcome, trace: Trace, rules: FailureRules, grasp_m: Grasp = RIM_GRASP_M
) -> str:
    """Return one of FAILURES, or an empty string for a success."""
    if outcome == "place":
        return ""
    return _after_lifting(trace) if outcome == "grasp" else _before_lifting(trace, rules, grasp_m)


def _before_lifting(trace: Trace, rules: FailureRules, grasp_m: Grasp) -> str:
    offset = _grasp_offset(trace, grasp_m)
    if offset is None:
        return "never_closed"
    if np.hypot(*offset[:2]) <= rules.aim_m:
        return "closed_early" if offset[2] > rules.height_m else "slipped"
    approach = _from_grasp(trace.eef_position, trace.object_position, grasp_m)[
        : trace.closing.argmax()
    ]
    return "drift" if np.hypot(*approach[:, :2].T).min() <= rules.aim_m else "wrong_target"


def _after_lifting(trace: Trace) -> str:
    lift = trace.lifted.argmax()
    opened = np.flatnonzero(~trace.closing[lift:])
    last_closed = lift + opened[0] - 1 if len(opened) else -1
    in_hand = trace.object_position - trace.eef_position
    # A held object may swing about the fingers; one that is out by a bowl's radius has left them.
    if np.linalg.norm(in_hand[last_closed] - in_hand[lift]) > np.linalg.norm(RIM_GRASP_M):
        return "dropped"
    return "misplaced" if len(opened) else "never_released"
