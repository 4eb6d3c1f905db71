"""Run and record the episodes of one job for a policy of the user's."""

import sys
from collections.abc import Callable
from contextlib import ExitStack, nullcontext
from functools import partial
from pathlib import Path

import mujoco

from viewshift.common.gpus import one_visible_gpu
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
) -> None:
    data = {"render": trial.model_dump()["render"], "mujoco": mujoco.__version__}
    with ExitStack() as stack:
        if entry.resources.gpu == 1:
            stack.enter_context(one_visible_gpu())
        # The policy loads first. Importing timm or Triton after OpenGL has started would crash.
        if entry.class_:
            plugin = load(entry.class_)
            # The path must hold wherever the policy changes its working folder to.
            checkpoint = {"checkpoint": entry.checkpoint.absolute()} if entry.checkpoint else {}
            policy = plugin(**checkpoint, **entry.options)
        else:
            policy = stack.enter_context(served_policy(entry))
        unchanged()
        runner = ExternalPolicy(
            policy,
            entry.class_ or f"the policy server at {entry.server}",
            replan_steps,
            seed,
            identity | {"sources": provenance["sources"], "data": data},
            trial.task.arena,
            plugin.running if entry.class_ else nullcontext,
        )
        evaluator, check = Evaluator(runner, physics, source, trial), partial(unchanged, False)
        episodes = evaluator.record(recording, poses, provenance, earlier, check)
    if all(episode.score.outcome != "place" for episode in episodes) and (doubt := runner.doubt()):
        print(f"No episode succeeded. {doubt}", file=sys.stderr)
