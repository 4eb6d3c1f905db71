"""A scripted expert: above the rim, down, close, lift, carry, lower, open."""

from collections.abc import Iterator, Sequence

import numpy as np

from viewshift.common.arrays import FloatArray
from viewshift.data.rim import BASE_X_M, OVERSHOOT_M, REACH_M, expert_grasp_m
from viewshift.data.settings import Expert
from viewshift.env.servo import servo
from viewshift.env.settings import Servo
from viewshift.sim.simulator import Simulator

_PASS = Servo(tolerance_m=0.015, min_steps=1, max_steps=60)
_ARRIVE = Servo(tolerance_m=0.005, min_steps=1, max_steps=30)
_RELEASE = Servo(min_steps=9, max_steps=9)
_DROP_HEIGHT_M = np.array([0, 0, 0.012])
_HIGH_M = 0.05
"""For a bowl this far above the plate, the hand climbs before it travels, and travels level."""
_FULL_REACH_HEIGHT_M, _REACH_LOST = 1.12, 0.35
"""Above that height the arm loses so much reach for each metre that the hand rises."""
_STALL_STEPS, _STALL_M = 4, 0.003
_TURNS_RAD = np.radians(np.arange(31))
"""How far round the rim a grasp may move. The fingers need the bowl's wall to lie across them."""


def expert_actions(
    sim: Simulator, expert: Expert, rng: np.random.Generator
) -> Iterator[FloatArray]:
    """Yield the actions of one attempt. The caller applies each to `sim`."""
    (bowl, plate), position = sim.description.goal.bodies, sim.objects.position
    grasp_m = expert_grasp_m(sim.description)

    def above(point: FloatArray) -> FloatArray:
        via = point + [0, 0, expert.hover_m] + rng.uniform(-1, 1, 3) * expert.via_noise_m
        via[0] = min(via[0], BASE_X_M + np.sqrt(_reach_m(via) ** 2 - via[1] ** 2))
        return via

    grasp = _grasp(position(bowl), grasp_m)
    grasp += rng.uniform(-1, 1, 3) * expert.grasp_noise_m
    squeeze = Servo(min_steps=expert.close_steps, max_steps=expert.close_steps)
    is_high = grasp[2] > position(plate)[2] + grasp_m[2] + _HIGH_M
    hover = above(grasp)
    if is_high:
        yield from _go(sim, np.append(sim.eef_position[:2], hover[2]), False, _PASS)
    yield from _go(sim, hover, False, _PASS)
    yield from _go(sim, grasp, False, _ARRIVE)
    yield from servo(sim, grasp, True, squeeze)
    yield from _go(sim, above(grasp), True, _PASS)
    release = position(plate) + (sim.eef_position - position(bowl)) + _DROP_HEIGHT_M
    hover = above(release)
    if is_high:
        yield from _go(sim, np.append(hover[:2], sim.eef_position[2]), True, _PASS)
    yield from _go(sim, hover, True, _PASS)
    yield from _go(sim, release, True, _ARRIVE)
    yield from servo(sim, release, False, _RELEASE)


def _reach_m(point: FloatArray) -> float:
    """Return how far from its base the arm can go at the height of `point`."""
    return float(REACH_M - _REACH_LOST * max(point[2] - _FULL_REACH_HEIGHT_M, 0))


def _grasp(bowl: FloatArray, offset_m: Sequence[float]) -> FloatArray:
    """Return the point on the rim: at `offset_m`, or further round if that brings it in reach."""
    x, y, z = offset_m
    for turn in np.sign(y) * _TURNS_RAD:
        cos, sin = np.cos(turn), np.sin(turn)
        grasp: FloatArray = bowl + [cos * x - sin * y, sin * x + cos * y, z]
        if (excess_m := np.hypot(grasp[0] - BASE_X_M, grasp[1]) - _reach_m(grasp)) <= 0:
            break
    # Further out the arm has to tilt the hand anyway, and a square grip then holds best.
    return grasp if excess_m <= OVERSHOOT_M else np.array(bowl + offset_m)


def _go(sim: Simulator, target: FloatArray, close: bool, settings: Servo) -> Iterator[FloatArray]:
    """Servo to `target`, or as near as the arm gets.

    Waiting there until time is up would label one state "stay" many times and "go on" once.
    A policy has no clock, so it would stay for ever.
    """
    gaps = []
    for action in servo(sim, target, close, settings):
        gaps.append(np.linalg.norm(target - sim.eef_position))
        if len(gaps) > 2 * _STALL_STEPS and gaps[-1 - _STALL_STEPS] - gaps[-1] < _STALL_M:
            return
        yield action
