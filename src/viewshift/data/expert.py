"""A scripted expert: above the object, down, close, lift, carry, lower, open."""

from collections.abc import Iterator, Sequence
from functools import partial

import numpy as np

from viewshift.common.arrays import FloatArray
from viewshift.data.grasps import rim_grasp, top_grasp
from viewshift.data.rim import BASE_X_M, OVERSHOOT_M, REACH_M, expert_grasp_m
from viewshift.data.settings import Expert
from viewshift.env.servo import servo
from viewshift.env.settings import Servo
from viewshift.sim.objects import box_corners
from viewshift.sim.simulator import Simulator
from viewshift.tasks.groceries import BASKET

_PASS = Servo(tolerance_m=0.015, min_steps=1, max_steps=60)
_ARRIVE = Servo(tolerance_m=0.005, min_steps=1, max_steps=30)
_RELEASE = Servo(min_steps=9, max_steps=9)
_DROP_HEIGHT_M = np.array([0, 0, 0.012])
_HIGH_M = 0.05
"""For a bowl this far above the plate, the hand climbs before it travels, and travels level."""
_FULL_REACH_HEIGHT_M, _REACH_LOST = 1.12, 0.35
"""Above that height the arm loses so much reach for each metre that the hand rises."""
_STALL_STEPS, _STALL_M, _TURN_AS_M = 4, 0.003, 0.05
_REOPEN, _SLIP_M = Servo(min_steps=12, max_steps=12), np.array([0, 0, 0.045])
_STRAIGHT_DOWN_M = np.array([0, 0, 0.04])
_OVER_GROCERIES_M, _OVER_THE_BOTTOM_M = 0.19, 0.055
"""The tallest grocery and the basket are 0.15 m high."""
_REACH_IN_THE_AIR_M, _REACH_ON_THE_FLOOR_M = 0.73, 0.745
_SHORT_M, _SHORT_OF_A_BOX_M, _FLAT_M = 0.012, 0.026, 0.02
"""A grocery beyond that reach is gripped short of its middle: a flat box, which is long, more."""
_TURNS_RAD = np.radians(np.arange(31))
"""How far round the rim a grasp may move. The fingers need the bowl's wall to lie across them."""


def expert_actions(
    sim: Simulator, expert: Expert, rng: np.random.Generator, turns: bool = False
) -> Iterator[FloatArray]:
    """Yield the actions of one attempt. The caller applies each to `sim`.

    An expert that `turns` its hand also knows libero_object.
    """
    if BASKET in sim.description.object_bodies:
        return _into_the_basket(sim, expert, rng)
    return _onto_the_plate(sim, expert, rng, turns)


def _onto_the_plate(
    sim: Simulator, expert: Expert, rng: np.random.Generator, turns: bool
) -> Iterator[FloatArray]:
    (bowl, plate), position = sim.description.goal.bodies, sim.objects.position
    grasp_m = expert_grasp_m(sim.description)

    def above(point: FloatArray) -> FloatArray:
        via = point + [0, 0, expert.hover_m] + rng.uniform(-1, 1, 3) * expert.via_noise_m
        return _within(via, _reach_m(via), BASE_X_M)

    grasp, turn_deg = rim_grasp(sim, bowl) if turns else (_grasp(position(bowl), grasp_m), None)
    grasp += rng.uniform(-1, 1, 3) * expert.grasp_noise_m
    go = partial(_go, sim, turn_deg)
    is_high = grasp[2] > position(plate)[2] + grasp_m[2] + _HIGH_M
    hover = above(grasp)
    if is_high:
        yield from _go(sim, None, np.append(sim.eef_position[:2], hover[2]), False, _PASS)
    yield from _pick(sim, expert, rng, hover, grasp, turn_deg)
    yield from go(above(grasp), True, _PASS)
    release = position(plate) + (sim.eef_position - position(bowl)) + _DROP_HEIGHT_M
    hover = above(release)
    if is_high:
        yield from go(np.append(hover[:2], sim.eef_position[2]), True, _PASS)
    yield from _put(sim, hover, release, turn_deg)


def _into_the_basket(
    sim: Simulator, expert: Expert, rng: np.random.Generator
) -> Iterator[FloatArray]:
    [grocery], position = sim.description.goal.bodies, sim.objects.position
    arena = sim.description.task.arena
    clear_m = arena.surface_m + _OVER_GROCERIES_M

    def above(point: FloatArray, height_m: float) -> FloatArray:
        noise = rng.uniform(-1, 1, 3) * expert.via_noise_m
        via = np.array([*point[:2], height_m]) + noise * [0.5, 0.5, 1]
        return _within(via, _REACH_IN_THE_AIR_M, arena.base_m[0])

    grasp, turn_deg = top_grasp(sim, grocery)
    short_m = _SHORT_OF_A_BOX_M if grasp[2] < arena.surface_m + _FLAT_M else _SHORT_M
    grasp[0] = max(_within(grasp, _REACH_ON_THE_FLOOR_M, arena.base_m[0])[0], grasp[0] - short_m)
    grasp += rng.uniform(-1, 1, 3) * expert.grasp_noise_m
    hover = above(grasp, max(clear_m, grasp[2] + expert.hover_m))
    yield from _pick(sim, expert, rng, hover, grasp, turn_deg)
    hang_m = sim.eef_position[2] - box_corners(sim.model, sim.data, grocery)[:, 2].min()
    yield from _go(sim, turn_deg, above(grasp, clear_m + hang_m), True, _PASS)
    release = position(BASKET) + sim.eef_position - position(grocery)
    release[2] = max(
        position(BASKET)[2] + _OVER_THE_BOTTOM_M + hang_m, clear_m - _OVER_THE_BOTTOM_M
    )
    yield from _put(sim, above(release, clear_m + hang_m), release, turn_deg)


def _pick(
    sim: Simulator,
    expert: Expert,
    rng: np.random.Generator,
    hover: FloatArray,
    grasp: FloatArray,
    turn_deg: float | None,
) -> Iterator[FloatArray]:
    if turn_deg is not None and rng.random() < expert.slips:
        yield from _close_at(sim, expert, hover + _SLIP_M, grasp + _SLIP_M, turn_deg)
        yield from servo(sim, hover + _SLIP_M, False, _REOPEN, turn_deg)
    yield from _close_at(sim, expert, hover, grasp, turn_deg)


def _close_at(
    sim: Simulator, expert: Expert, hover: FloatArray, grasp: FloatArray, turn_deg: float | None
) -> Iterator[FloatArray]:
    yield from _go(sim, turn_deg, hover, False, _PASS)
    if turn_deg is not None:
        # Among clutter the last stretch must be straight down.
        yield from _go(sim, turn_deg, grasp + _STRAIGHT_DOWN_M, False, _PASS)
    yield from _go(sim, turn_deg, grasp, False, _ARRIVE)
    squeeze = Servo(min_steps=expert.close_steps, max_steps=expert.close_steps)
    yield from servo(sim, grasp, True, squeeze, turn_deg)


def _put(
    sim: Simulator, hover: FloatArray, release: FloatArray, turn_deg: float | None
) -> Iterator[FloatArray]:
    yield from _go(sim, turn_deg, hover, True, _PASS)
    yield from _go(sim, turn_deg, release, True, _ARRIVE)
    yield from servo(sim, release, False, _RELEASE, turn_deg)


def _within(point: FloatArray, reach_m: float, base_x_m: float) -> FloatArray:
    """Return `point`, drawn back along x until it is within reach."""
    farthest_m = base_x_m + np.sqrt(max(reach_m**2 - point[1] ** 2, 0))
    return np.array([min(point[0], farthest_m), *point[1:]])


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


def _go(
    sim: Simulator, turn_deg: float | None, target: FloatArray, close: bool, settings: Servo
) -> Iterator[FloatArray]:
    """Servo to `target`, or as near as the arm gets.

    Waiting there until time is up would label one state "stay" many times and "go on" once.
    A policy has no clock, so it would stay for ever.
    """
    gaps = []
    for action in servo(sim, target, close, settings, turn_deg):
        gaps.append(np.linalg.norm(target - sim.eef_position) + _TURN_AS_M * abs(action[5]))
        stalled = len(gaps) > 2 * _STALL_STEPS and gaps[-1 - _STALL_STEPS] - gaps[-1] < _STALL_M
        if stalled and abs(action[5]) < 1:
            return
        yield action
