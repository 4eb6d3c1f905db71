import dataclasses

import numpy as np
import pytest

from viewshift.common.errors import ViewshiftError
from viewshift.evaluate.cells import Evaluator
from viewshift.evaluate.records import read_episodes
from viewshift.evaluate.settings import Rollout
from viewshift.geometry.pose import Pose
from viewshift.sim.settings import Layout, Render

CELL = Pose(theta_deg=25, phi_deg=90)


def evaluator(smoke, resolution=56):
    scenes = smoke.results / "scenes/fixed"
    view = scenes / "reduced.mjb", Render(resolution=resolution)
    policy = smoke.results / "policies/crop/seed0/policy.onnx"
    return Evaluator(policy, scenes / "physics.mjb", view, Layout(), Rollout(max_steps=200))


def test_an_episode_is_the_same_alone_in_its_job_and_after_others(smoke):
    [alone], _ = read_episodes(smoke.results / f"rollouts/crop/seed0/rotation/{CELL.name}.npz")
    busy = evaluator(smoke)
    others = busy.run_cell(Pose(dx_m=0.1), "test", range(1)) + busy.run_cell(
        CELL, "test", range(1, 2)
    )
    others += busy.run_cell(CELL, "validation", range(1))
    [after] = busy.run_cell(CELL, "test", range(1))
    np.testing.assert_equal(dataclasses.asdict(after), dataclasses.asdict(alone))
    assert len({episode.start_id for episode in [after, *others]}) == 4


def test_other_render_settings_than_in_training_are_refused(smoke):
    with pytest.raises(ViewshiftError, match="was trained with render"):
        evaluator(smoke, resolution=64)
