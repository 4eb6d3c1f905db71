"""Tiny files that each release wrote, in a folder of its name. Every later version opens them."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from viewshift.data.cache import Cache
from viewshift.data.demos import read_demos
from viewshift.evaluate.collect import collect
from viewshift.evaluate.records import read_episodes
from viewshift.evaluate.runner import GraphPolicy
from viewshift.evaluate.settings import FailureRules
from viewshift.geometry.grid import Grid
from viewshift.geometry.pose import Pose
from viewshift.policy.batches import plain_batches
from viewshift.policy.export import load_policy
from viewshift.report.comparison import Comparison
from viewshift.report.main_tables import main_table
from viewshift.report.settings import Subject, Table

pytestmark = pytest.mark.parametrize(
    "folder", [Path(__file__).parent / "0.1.0"], ids=lambda path: path.name
)


def test_demos_and_their_cache(folder):
    [demo], cache = read_demos(folder / "demos.h5"), Cache(folder / "cache.h5")
    assert len(demo.qpos) == len(demo.actions) + 1 > 50
    assert np.array_equal(cache.columns["eef_position"], demo.eef_position[:-1:25])
    assert cache.image(len(cache) - 1).shape == (32, 32, 3)


def test_weights_and_their_graph(folder):
    batch = next(plain_batches(Cache(folder / "cache.h5"), 1))
    expected = load_policy(folder / "weights.safetensors", 2)[0](batch)["targets"][0].detach()
    senses = {name: value[0].numpy for name, value in batch.items()}
    assert np.allclose(GraphPolicy(folder / "policy.onnx", None).act(senses).targets, expected)


def test_a_recording_and_its_records(folder, tmp_path):
    assert len(read_episodes(folder / "recording.npz")[0][0].trace.qpos) == 6
    old = pd.read_csv(folder / "episodes.csv")
    labels = old.loc[0, ["model", "seed", "layout", "grid"]].to_dict()
    grid, path = Grid(poses=[Pose()]), tmp_path / "new.csv"
    collect(path, [folder / "recording.npz"], labels, grid, [Pose()], FailureRules(), {})
    pd.testing.assert_frame_equal(pd.read_csv(path)[old.columns], old)
    table = Table(kind="translation", grid="translation", models="blind")
    subject = Subject(name="t", table=table, labels={"blind": "Blind"})
    assert (
        r"Blind & 0 & 0 & 1 & 0 \\"
        in main_table(Comparison(subject, [folder / "episodes.csv"])).latex()
    )
