import dataclasses

import numpy as np
import pytest

from viewshift.common.errors import ViewshiftError
from viewshift.evaluate.cells import Evaluator
from viewshift.evaluate.records import read_episodes
from viewshift.evaluate.runner import GraphPolicy
from viewshift.evaluate.settings import Rollout, Trial
from viewshift.geometry.pose import Pose
from viewshift.render.settings import Render

CELL = Pose(theta_deg=25, phi_deg=90)


def evaluator(smoke, resolution=56, starts="test"):
    scenes = smoke.results / "scenes/fixed"
    trial = Trial(
        starts=starts, rollout=Rollout(max_steps=200), render=Render(resolution=resolution)
    )
    policy = GraphPolicy(smoke.results / "policies/crop/seed0/policy.onnx", trial.render)
    return Evaluator(policy, scenes / "physics.mjb", scenes.with_name("task.xml"), trial)


def test_an_episode_is_the_same_alone_in_its_job_and_after_others(smoke):
    [alone], _ = read_episodes(smoke.results / f"rollouts/crop/seed0/rotation/{CELL.name}.npz")
    busy = evaluator(smoke)
    others = [busy.run(Pose(dx_m=0.1), 0), busy.run(CELL, 1)]
    others.append(evaluator(smoke, starts="validation").run(CELL, 0))
    after = busy.run(CELL, 0)
    np.testing.assert_equal(dataclasses.asdict(after), dataclasses.asdict(alone))
    assert len({episode.start_id for episode in [after, *others]}) == 4


def test_another_resolution_than_in_training_is_refused(smoke):
    with pytest.raises(ViewshiftError, match="was trained with resolution 56"):
        evaluator(smoke, resolution=64)
