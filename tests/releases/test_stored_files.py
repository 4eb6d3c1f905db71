"""Tiny files that each release wrote, in a folder of its name. Every later version opens them."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import torch

from viewshift.common.store import read_manifest
from viewshift.data.cache import Cache
from viewshift.data.demos import read_demos
from viewshift.evaluate.cells import Evaluator
from viewshift.evaluate.collect import collect
from viewshift.evaluate.records import read_episodes
from viewshift.evaluate.runner import GraphPolicy
from viewshift.evaluate.settings import FailureRules, Trial
from viewshift.geometry.grid import Grid
from viewshift.geometry.pose import Pose
from viewshift.policy.batches import plain_batches
from viewshift.policy.export import load_policy
from viewshift.render.settings import Render
from viewshift.report.comparison import Comparison
from viewshift.report.main_tables import main_table
from viewshift.report.settings import Subject, Table

FOLDERS = sorted(Path(__file__).parent.glob("[0-9]*"))


def each(folders):
    return pytest.mark.parametrize("folder", folders, ids=lambda path: path.name)


def settings(file):
    return read_manifest(file)["provenance"]["settings"]


@each(FOLDERS)
def test_demos_and_their_cache(folder):
    demos, cache = read_demos(folder / "demos.h5"), Cache(folder / "cache.h5")
    stride = settings(folder / "cache.h5")["frames"]["stride"]
    assert all(len(demo.qpos) == len(demo.actions) + 1 > 50 for demo in demos)
    positions = np.concatenate([demo.eef_position[:-1:stride] for demo in demos])
    assert np.array_equal(cache.columns["eef_position"], positions)
    assert cache.image(len(cache) - 1).shape == (32, 32, 3)


@each(FOLDERS)
def test_weights_and_their_graph(folder):
    step = settings(folder / "policy.onnx")["step"]
    policy = load_policy(folder / "weights.safetensors", step)[0]
    for batch in plain_batches(Cache(folder / "cache.h5"), 1):
        expected = policy(batch | {"memory": torch.zeros(1, *policy.memory_shape)})["targets"]
        senses = {name: value[0].numpy for name, value in batch.items()}
        found = GraphPolicy(folder / "policy.onnx", None).act(senses).targets
        assert np.allclose(found, expected[0].detach(), atol=1e-5)


@each(FOLDERS)
def test_a_recording_and_its_records(folder, tmp_path):
    old, made = pd.read_csv(folder / "episodes.csv"), settings(folder / "episodes.csv")
    episodes, _ = read_episodes(folder / "recording.npz")
    assert [len(episode.trace.qpos) - 1 for episode in episodes] == old.steps.tolist()
    labels = {key: old[key][0] for key in ("model", "seed", "layout", "grid")}
    grid, trained_at = Grid(**made["grid"]), [Pose(**pose) for pose in made["trained_at"]]
    path = tmp_path / "new.csv"
    collect(path, [folder / "recording.npz"], labels, grid, {}, trained_at, FailureRules(), {})
    pd.testing.assert_frame_equal(pd.read_csv(path)[old.columns], old)
    table = Table(kind="translation", grid=labels["grid"], models=labels["model"])
    subject = Subject(name="t", table=table, labels={labels["model"]: "Old"})
    assert (
        rf"Old & 0 & 0 & {len(old)} & 0 \\"
        in main_table(Comparison(subject, [folder / "episodes.csv"])).latex()
    )


@each(FOLDERS[1:])
def test_a_policy_that_sees_repeats_its_recorded_episodes(folder, workspace):
    episodes, about = read_episodes(folder / "recording.npz")
    made = about["provenance"]["settings"]
    trial = Trial(**made["trial"])
    physics = workspace.build(
        f"scenes/{'scattered' if trial.layout.scatter else 'fixed'}/physics.mjb"
    )
    policy, source = (
        GraphPolicy(folder / "policy.onnx", trial.render),
        physics.parents[1] / "task.xml",
    )
    assert trial.render.detail == "fast"
    stock = trial.model_copy(update={"render": Render(resolution=32, detail="stock")})
    evaluators = [Evaluator(policy, physics, source, each) for each in (trial, stock)]
    for pose, old in zip(made["poses"], episodes, strict=True):
        first, second = (evaluator.run(Pose(**pose), 0) for evaluator in evaluators)
        assert {(new.start_id, new.score) for new in (first, second)} == {(old.start_id, old.score)}
        assert np.array_equal(first.trace.qpos[0], old.trace.qpos[0])
        # The recorded targets were answers to simplified meshes, which no renderer draws now.
        assert np.abs(first.trace.targets[0] - second.trace.targets[0]).max() < 0.005
