"""Run and record the episodes of one job for a policy of the user's."""

import sys
from collections.abc import Callable
from functools import partial
from pathlib import Path

import mujoco

from viewshift.common.store import Json
from viewshift.evaluate.cells import Evaluator, Watch
from viewshift.evaluate.external import ExternalPolicy
from viewshift.evaluate.loading import loaded
from viewshift.evaluate.settings import External, Trial
from viewshift.geometry.pose import Pose


def main(
    recording: Path,
    physics: Path,
    source: Path,
    poses: list[Pose],
    trial: Trial,
    entry: External,
    identity: Json,
    replan_steps: int | None,
    seed: int,
    provenance: Json,
    earlier: list[Path],
    unchanged: Callable[..., dict[str, str]],
    plain: Path | None = None,
    watch: Watch | None = None,
    frames_to: Path | None = None,
) -> None:
    data = {"render": trial.model_dump(mode="json")["render"], "mujoco": mujoco.__version__}
    about = identity | {"sources": provenance["sources"], "data": data}
    # The policy loads first. Importing timm or Triton after OpenGL has started would crash.
    with loaded(entry, trial) as (policy, name, running):
        unchanged()
        runner = ExternalPolicy(
            policy, name, replan_steps, seed, about, trial.task.arena, running, frames_to
        )
        evaluator, check = Evaluator(runner, physics, source, trial), partial(unchanged, False)
        episodes = evaluator.record(recording, poses, provenance, earlier, check, plain, watch)
        evaluator.env.close()
    if all(episode.score.outcome != "place" for episode in episodes) and (doubt := runner.doubt()):
        print(f"No episode succeeded. {doubt}", file=sys.stderr)
