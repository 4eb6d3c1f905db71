"""Demos: trajectories with no pixels, and their recording by the expert."""

import sys
from collections.abc import Iterable, Iterator
from dataclasses import asdict, dataclass
from pathlib import Path

import h5py
import numpy as np

from viewshift.common.arrays import FloatArray
from viewshift.common.errors import ViewshiftError
from viewshift.common.progress import progress
from viewshift.common.seeds import stream
from viewshift.common.store import Format, Json
from viewshift.data.expert import expert_actions
from viewshift.data.hdf5 import writing
from viewshift.data.settings import Expert, Split
from viewshift.env.environment import LiberoEnv
from viewshift.env.settings import Layout
from viewshift.env.starts import draw_start
from viewshift.sim.hand import gripper_width_m

DEMOS = Format("demos", 1)
_MAX_TRIES = 10
_ADVICE = (
    "Check the `expert` and `layouts` settings, or bring demos of your own: "
    "`datasets.NAME.file` reads LIBERO's HDF5 files."
)


@dataclass(frozen=True)
class Demo:
    """T actions and the T + 1 states around them: state t comes before action t."""

    start: FloatArray
    actions: FloatArray
    qpos: FloatArray
    eef_position: FloatArray
    gripper_width: FloatArray
    fixtures: FloatArray | None = None
    """(n, 7) positions and quaternions, where they differ from the scene's."""
    qvel: FloatArray | None = None
    """Demos stored by 0.2.1 and before have none."""
    last: FloatArray | None = None
    """The last action of an imported demo. Its file does not say where that led."""


def attempt(
    env: LiberoEnv, layout: Layout, expert: Expert, rng: np.random.Generator
) -> Demo | None:
    """Run the expert from a new start. Return the demo if the bowl ends on the plate."""
    sim, start = env.sim, draw_start(env.sim, layout, rng)
    env.reset(options={"start": start})

    def state() -> tuple[FloatArray, ...]:
        return sim.qpos, sim.data.qvel.copy(), sim.eef_position

    actions, states, success = [], [state()], False
    for action in expert_actions(sim, expert, rng, turns=not layout.is_the_papers):
        success = env.step(action)[2]
        actions.append(action)
        states.append(state())
    qpos, qvel, positions = map(np.array, zip(*states, strict=True))
    widths = np.array(list(map(gripper_width_m, qpos)))
    demo = Demo(start.qpos, np.array(actions), qpos, positions, widths, start.fixtures, qvel)
    return demo if success else None


def record_demos(
    path: Path,
    env: LiberoEnv,
    layout: Layout,
    expert: Expert,
    split: Split,
    count: int,
    provenance: Json,
) -> None:
    """Write `count` successful demos. Demo n is the same in a set of any size."""
    about = {"demos": count, "attempts": 0}

    def successes() -> Iterator[Demo]:
        for number in progress(range(count), f"{split} demos"):
            for retry in range(_MAX_TRIES):
                about["attempts"] += 1
                if demo := attempt(env, layout, expert, stream("demo", split, number, retry)):
                    yield demo
                    break
            else:
                raise ViewshiftError(f"the expert failed {_MAX_TRIES} times in a row. {_ADVICE}")

    write_demos(path, successes(), about, provenance)
    if count < 0.9 * about["attempts"] - 1:
        tally = f"{count} of {about['attempts']} tries"
        print(f"The expert succeeded in only {tally}. {_ADVICE}", file=sys.stderr)


def write_demos(path: Path, demos: Iterable[Demo], about: Json, provenance: Json) -> None:
    """Write `demos`, whose count `about` gives."""
    with writing(path) as file:
        for number, demo in enumerate(demos):
            for name, values in asdict(demo).items():
                if values is not None:
                    file[f"{number}/{name}"] = values
    DEMOS.seal(path, about, provenance)


def each_demo(path: Path) -> Iterator[Demo]:
    """Yield the demos that `write_demos` wrote, one in memory at a time."""
    count = DEMOS.check(path)["about"]["demos"]
    with h5py.File(path, locking=False) as file:
        for number in range(count):
            yield Demo(**{name: values[()] for name, values in file[str(number)].items()})


def read_demos(path: Path) -> list[Demo]:
    """Return all the demos that `write_demos` wrote."""
    return list(each_demo(path))
