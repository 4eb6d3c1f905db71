"""Record the expert's demos."""

from pathlib import Path

from viewshift.common.store import Json
from viewshift.data.demos import record_demos
from viewshift.data.settings import Expert, Split
from viewshift.env.environment import LiberoEnv
from viewshift.env.settings import Layout
from viewshift.tasks.scene import Scene


def main(
    demos: Path,
    physics: Path,
    layout: Layout,
    expert: Expert,
    split: Split,
    count: int,
    provenance: Json,
) -> None:
    env = LiberoEnv(Scene.load(physics), settle_steps=layout.settle_steps)
    record_demos(demos, env, layout, expert, split, count, provenance)
