"""Record the expert's demos."""

from pathlib import Path

from viewshift.common.store import Json
from viewshift.data.demos import record_demos
from viewshift.data.settings import Expert, Split
from viewshift.sim.scene import Scene
from viewshift.sim.settings import Layout
from viewshift.sim.simulator import Simulator


def main(
    demos: Path,
    physics: Path,
    layout: Layout,
    expert: Expert,
    split: Split,
    count: int,
    provenance: Json,
) -> None:
    record_demos(demos, Simulator(Scene.load(physics)), layout, expert, split, count, provenance)
