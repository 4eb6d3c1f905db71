"""The states that demos and episodes start from."""

import hashlib

import numpy as np

from viewshift.common.arrays import FloatArray
from viewshift.common.seeds import stream
from viewshift.sim.kernel import ARM
from viewshift.sim.settings import OPEN_AND_WAIT, Layout, Scatter
from viewshift.sim.simulator import Simulator


def draw_start(sim: Simulator, layout: Layout, rng: np.random.Generator) -> FloatArray:
    """Return a start's qpos: the arm near home, and the objects where `layout` puts them."""
    qpos = sim.rest_qpos.copy()
    qpos[:ARM] += rng.normal(0, layout.arm_noise_rad, ARM)
    if layout.scatter:
        bodies = sim.description.bowl_body, sim.description.plate_body
        for body, place in zip(bodies, _scatter(layout.scatter, rng), strict=True):
            qpos[sim.place_of(body)] = place
        # In some tasks the bowl stands on clutter, which is gone here.
        bowl_z, plate_z = (sim.place_of(body).stop for body in bodies)
        qpos[bowl_z] = min(qpos[bowl_z], qpos[plate_z])
    return qpos


def stored_start(sim: Simulator, cell: str, number: int) -> FloatArray:
    """Return one of LIBERO's starts. The stock camera's run in order; others begin anywhere."""
    starts = sim.description.stored_starts
    first = 0 if cell == "stock" else stream("stored starts", cell).integers(len(starts))
    return np.array(starts[(first + number) % len(starts)])


def begin(sim: Simulator, layout: Layout, start: FloatArray, as_libero: bool = False) -> None:
    """Put `sim` in `start`, and wait with the gripper open, as LIBERO's evaluation does."""
    sim.reset(start, as_libero)
    for _ in range(layout.settle_steps):
        sim.step(OPEN_AND_WAIT)


def start_id(start: FloatArray) -> str:
    """Return a short hash of a start, which round-off below a micrometre does not change."""
    return "s" + hashlib.sha256(np.rint(start * 1e6).astype("<i8").tobytes()).hexdigest()[:15]


def _scatter(region: Scatter, rng: np.random.Generator) -> FloatArray:
    low, high = np.transpose([region.x_m, region.y_m])
    places = rng.uniform(low, high, (2, 2))
    while np.linalg.norm(places[0] - places[1]) < region.min_gap_m:
        places = rng.uniform(low, high, (2, 2))
    return places
