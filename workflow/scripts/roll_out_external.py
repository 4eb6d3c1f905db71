"""Run and record the episodes of one job for a policy of the user's."""

from contextlib import ExitStack
from pathlib import Path

import mujoco

from viewshift.common.gpus import one_visible_gpu
from viewshift.common.job import run
from viewshift.common.plugins import load
from viewshift.common.store import Json
from viewshift.evaluate.cells import Evaluator
from viewshift.evaluate.external import ExternalPolicy
from viewshift.evaluate.openpi import served_policy
from viewshift.evaluate.settings import External, Trial
from viewshift.geometry.pose import Pose


def main(
    recording: Path,
    physics: Path,
    visuals: Path,
    poses: list[Pose],
    trial: Trial,
    entry: External,
    identity: Json,
    replan_steps: int | None,
    seed: int,
    provenance: Json,
) -> None:
    data = {"render": trial.model_dump()["render"], "mujoco": mujoco.__version__}
    with ExitStack() as stack:
        if entry.resources.gpu == 1:
            stack.enter_context(one_visible_gpu())
        # The policy loads before OpenGL starts, after which importing timm or Triton would crash.
        if entry.class_:
            checkpoint = {"checkpoint": entry.checkpoint} if entry.checkpoint else {}
            policy = load(entry.class_)(**checkpoint, **entry.options)
        else:
            policy = stack.enter_context(served_policy(entry))
        name = entry.class_ or f"the policy server at {entry.server}"
        runner = ExternalPolicy(policy, name, replan_steps, seed, identity | {"data": data})
        Evaluator(runner, physics, visuals, trial).record(recording, poses, provenance)


if __name__ == "__main__":
    run(main)
