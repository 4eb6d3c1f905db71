"""Run and record the episodes of one rollout job."""

from pathlib import Path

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
    earlier: list[Path],
    source: Path | None = None,
) -> None:
    evaluator = Evaluator(GraphPolicy(policy, trial.render), physics, source, trial)
    evaluator.record(recording, poses, provenance, earlier)
