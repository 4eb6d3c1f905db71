"""The states that demos and episodes start from."""

import hashlib
from dataclasses import dataclass, replace

import numpy as np

from viewshift.common.arrays import FloatArray
from viewshift.common.errors import ViewshiftError
from viewshift.common.seeds import stream
from viewshift.env.settings import Layout, Scatter, Shuffle
from viewshift.env.sliding import free_shift, objects_overlap
from viewshift.geometry.camera import random_direction
from viewshift.sim.buffers import ARM, ROBOT
from viewshift.sim.simulator import Entry, Simulator
from viewshift.tasks.groceries import BASKET, out_of_sight
from viewshift.tasks.placement import Resets

_DEALS = 100


@dataclass(frozen=True, eq=False)
class Start:
    """A scene at rest, before it settles."""

    qpos: FloatArray
    fixtures: FloatArray | None = None
    """(n, 7) positions and quaternions. None stands for the scene's own."""
    entry: Entry = "clean"

    @property
    def id(self) -> str:
        """Return a short hash of the qpos, which round-off below a micrometre does not change."""
        rounded = np.rint(self.qpos * 1e6).astype("<i8")
        return "s" + hashlib.sha256(rounded.tobytes()).hexdigest()[:15]


def libero_start(sim: Simulator, resets: Resets, stored: int | None = None) -> Start:
    """Return the next of LIBERO's `resets`, followed by its stored start of that number, if any."""
    placed, qpos = next(resets), np.array(sim.model.qpos0)
    qpos[:ROBOT] = sim.rest_qpos[:ROBOT]
    for joint, values in placed.joints.items():
        qpos[sim.model.joint(joint).qposadr[0] :][: len(values)] = values
    fixtures = np.array([placed.fixtures[body] for body in sim.description.fixture_bodies])
    start = Start(qpos, fixtures.reshape(-1, 7), "reset")
    if stored is None:
        return start
    return replace(
        start, qpos=np.array(sim.description.stored_starts[stored]), entry="set_init_state"
    )


def stored_starts(sim: Simulator, seed: int) -> list[Start]:
    """Return the starts of the usual evaluation, which seeds LIBERO once and takes each in turn."""
    description = sim.description
    assert description.placement
    resets = Resets(description.placement, seed)
    return [libero_start(sim, resets, n) for n in range(len(description.stored_starts))]


def draw_start(sim: Simulator, layout: Layout, rng: np.random.Generator) -> Start:
    """Return one of our own starts: the arm near home, and the objects where `layout` puts them."""
    qpos = sim.rest_qpos.copy()
    qpos[:ARM] += rng.normal(0, layout.arm_noise_rad, ARM)
    if not layout.is_the_papers:
        # The tasks of a suite share their streams, and must not share their draws.
        rng = stream("scene", str(sim.description.task), int(rng.integers(2**63)))
        assert sim.description.placement
        seed = int(rng.integers(2**32))
        reset = libero_start(sim, Resets(sim.description.placement, seed))
        if layout.shuffle:
            _shuffle(sim, qpos, reset.qpos, layout.shuffle, rng)
        else:
            qpos[ROBOT:] = reset.qpos[ROBOT:]
        return Start(qpos, reset.fixtures)
    for body in sim.description.goal.bodies if layout.shift_m else ():
        if body in sim.description.object_bodies:
            shift = free_shift(sim, qpos, body, lambda: rng.uniform(-1, 1, 2) * layout.shift_m)
            qpos[sim.objects.place_of(body)] += shift
    if layout.scatter:
        places = [sim.objects.place_of(body) for body in sim.description.goal.bodies]
        for place, values in zip(places, _scatter(layout.scatter, rng), strict=True):
            qpos[place] = values
        # In some tasks the bowl stands on clutter, which is gone here.
        bowl_z, plate_z = (place.stop for place in places)
        qpos[bowl_z] = min(qpos[bowl_z], qpos[plate_z])
    return Start(qpos)


def _shuffle(
    sim: Simulator, qpos: FloatArray, reset: FloatArray, shuffle: Shuffle, rng: np.random.Generator
) -> None:
    """Move the objects in `qpos` to the places that they have in `reset`, in another order."""
    description, place_of = sim.description, sim.objects.place_of
    assert description.placement and description.goal.carried

    def near(body: str, radius_m: float) -> FloatArray:
        away_m = radius_m * float(np.sqrt(rng.random()))
        return reset[place_of(body)] + away_m * random_direction(rng, 2)

    holders = [spot.body for spot in description.placement.spots if spot.body != BASKET]
    others = [str(body) for body in rng.permutation([s.body for s in description.goal.strays])]
    for number, body in enumerate(others):
        qpos[place_of(body)] = out_of_sight(number)
    if rng.random() < shuffle.stock_share:
        for body in *holders, BASKET:
            qpos[place_of(body)] = reset[place_of(body)]
        return
    shown = [description.goal.carried, *others[: len(holders) - 1]]
    for _ in range(_DEALS):
        for body, holder in zip(shown, rng.permutation(holders), strict=True):
            qpos[place_of(body)] = near(holder, shuffle.shift_m)
        qpos[place_of(BASKET)] = near(BASKET, shuffle.basket_shift_m)
        # Objects that start inside each other are thrown across the room.
        if not objects_overlap(sim, qpos):
            return
    raise ViewshiftError(f"the groceries of {description.task} overlap in each of {_DEALS} deals")


def _scatter(region: Scatter, rng: np.random.Generator) -> FloatArray:
    low, high = np.transpose([region.x_m, region.y_m])
    places = rng.uniform(low, high, (2, 2))
    while np.linalg.norm(places[0] - places[1]) < region.min_gap_m:
        places = rng.uniform(low, high, (2, 2))
    return places
