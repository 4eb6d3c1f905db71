"""Run and record the episodes of one rollout job."""

from pathlib import Path

from viewshift.common.job import run
from viewshift.common.progress import progress
from viewshift.common.store import Json
from viewshift.evaluate.cells import Evaluator
from viewshift.evaluate.records import write_episodes
from viewshift.evaluate.settings import Rollout
from viewshift.geometry.grid import Disturbance, Starts
from viewshift.geometry.pose import Pose
from viewshift.sim.settings import Layout, Render


def main(
    recording: Path,
    policy: Path,
    physics: Path,
    poses: list[Pose],
    starts: Starts,
    episodes: int,
    disturbance: Disturbance,
    layout: Layout,
    rollout: Rollout,
    render: Render | None,
    provenance: Json,
    visuals: Path | None = None,
) -> None:
    view = (visuals, render) if visuals and render else None
    evaluator = Evaluator(policy, physics, view, layout, rollout)
    done = []
    for pose in progress(poses, f"cells of {recording}"):
        done += evaluator.run_cell(pose, starts, range(episodes), disturbance)
    write_episodes(recording, done, evaluator.about | {"provenance": provenance})


if __name__ == "__main__":
    run(main)
