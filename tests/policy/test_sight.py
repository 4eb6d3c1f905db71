"""A policy that has to see learns to, and needs its frames."""

import numpy as np
import pandas as pd
import pytest

from viewshift.env.settings import Layout, Scatter
from viewshift.evaluate.cells import Evaluator
from viewshift.evaluate.runner import GraphPolicy
from viewshift.evaluate.settings import Rollout, Trial
from viewshift.geometry.pose import Pose
from viewshift.render.settings import Render

EPISODES, STEPS, SIDE = 12, 250, 80


@pytest.mark.slow
def test_on_scattered_sight_beats_the_blind_control_and_blank_frames(mine):
    shared = {"layout": "scattered", "dataset": "single_camera"}
    rates = {"learning_rate": 2e-3, "backbone_learning_rate": 1e-3}
    mine.config = {
        "render": {"resolution": SIDE},
        "rollout": {"max_steps": STEPS},
        "training": {"steps": 600, "batch_size": 16},
        "grids": {"stock_camera": {"episodes": EPISODES}},
        "datasets": {"single_camera": {"demos": 30}},
        "models": {
            "sees": shared | {"network": {"head": "locate"}, "augmentation": "jitter"},
            "control": shared | {"network": {"backbone": None}},
        },
    }
    mine.set("models.sees.training", rates)
    files = [f"episodes/{model}/seed0/stock_camera.csv" for model in ("sees", "control")]
    mine.run(*files)
    sees, blind = ((pd.read_csv(mine.results / file).outcome == "place").sum() for file in files)

    layout, render = Layout(scatter=Scatter()), Render(resolution=SIDE)
    trial = Trial(
        starts="validation", layout=layout, rollout=Rollout(max_steps=STEPS), render=render
    )
    policy = GraphPolicy(mine.results / "policies/sees/seed0/policy.onnx", render)
    scenes = mine.results / "scenes/scattered/physics.mjb", mine.results / "scenes/task.xml"
    evaluator = Evaluator(policy, *scenes, trial)
    evaluator.env.sensors.frame = lambda *_: np.zeros((SIDE, SIDE, 3), np.uint8)
    blanked = sum(evaluator.run(Pose(), n).score.outcome == "place" for n in range(EPISODES))
    print(f"of {EPISODES}: sees {sees}, blind {blind}, blanked {blanked}")
    assert sees >= 9 and blind <= 2 and blanked <= 2
