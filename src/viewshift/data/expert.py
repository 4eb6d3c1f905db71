"""A scripted expert: above the rim, down, close, lift, carry, lower, open."""

from collections.abc import Iterator

import numpy as np

from viewshift.common.arrays import FloatArray
from viewshift.data.settings import Expert
from viewshift.sim.goal import Goal
from viewshift.sim.rim import BASE_X_M, REACH_M
from viewshift.sim.servo import servo
from viewshift.sim.settings import Servo
from viewshift.sim.simulator import Simulator

_PASS = Servo(tolerance_m=0.015, min_steps=1, max_steps=60)
_ARRIVE = Servo(tolerance_m=0.005, min_steps=1, max_steps=30)
_RELEASE = Servo(min_steps=9, max_steps=9)
_DROP_HEIGHT_M = np.array([0, 0, 0.012])
_HIGH_M = 0.05
"""For a bowl this far above the plate, the hand climbs before it travels, and travels level."""


def expert_actions(
    sim: Simulator, expert: Expert, rng: np.random.Generator
) -> Iterator[FloatArray]:
    """Yield the actions of one attempt. The caller applies each to `sim`."""
    goal = Goal(sim)

    def above(point: FloatArray) -> FloatArray:
        return point + [0, 0, expert.hover_m] + rng.uniform(-1, 1, 3) * expert.via_noise_m

    grasp = goal.bowl_position + sim.description.grasp_m
    grasp += rng.uniform(-1, 1, 3) * expert.grasp_noise_m
    if not sim.description.clutter_bodies:
        grasp[0] = min(grasp[0], BASE_X_M + np.sqrt(REACH_M**2 - grasp[1] ** 2))
    squeeze = Servo(min_steps=expert.close_steps, max_steps=expert.close_steps)
    is_high = grasp[2] > goal.plate_position[2] + sim.description.grasp_m[2] + _HIGH_M
    hover = above(grasp)
    if is_high:
        yield from servo(sim, np.append(sim.eef_position[:2], hover[2]), False, _PASS)
    yield from servo(sim, hover, False, _PASS)
    yield from servo(sim, grasp, False, _ARRIVE)
    yield from servo(sim, grasp, True, squeeze)
    yield from servo(sim, above(grasp), True, _PASS)
    release = goal.plate_position + (sim.eef_position - goal.bowl_position) + _DROP_HEIGHT_M
    hover = above(release)
    if is_high:
        yield from servo(sim, np.append(hover[:2], sim.eef_position[2]), True, _PASS)
    yield from servo(sim, hover, True, _PASS)
    yield from servo(sim, release, True, _ARRIVE)
    yield from servo(sim, release, False, _RELEASE)
