"""Run and record the episodes of one rollout job."""

from pathlib import Path

from viewshift.common.job import run
from viewshift.common.store import Json
from viewshift.evaluate.cells import Evaluator
from viewshift.evaluate.runner import GraphPolicy
from viewshift.evaluate.settings import Trial
from viewshift.geometry.pose import Pose


def main(
    recording: Path,
    policy: Path,
    physics: Path,
    poses: list[Pose],
    trial: Trial,
    provenance: Json,
    visuals: Path | None = None,
) -> None:
    evaluator = Evaluator(GraphPolicy(policy, trial.render), physics, visuals, trial)
    evaluator.record(recording, poses, provenance)


if __name__ == "__main__":
    run(main)
