"""config/suites.yaml, made tiny."""

import re

import pandas as pd
import pytest

TINY = """
results: results/smoke
build: shuffled_plus
render: {resolution: 64}
training: {steps: 4, batch_size: 2}
network: {hidden: 32}
rollout: {max_steps: 12}
grids:
  libero_plus: {libero_plus: 1}
  all_around: {random: {count: 20}}
datasets:
  object: {tasks: [libero_object/2, libero_object/5], demos: 4}
tables:
  shuffled_plus: {tasks: [libero_object/2, libero_object/5]}
  object_again: {tasks: libero_object/2, models: object_blind, controls: [], object_controls: []}
"""


@pytest.fixture
def suites(mine):
    (mine.root / "tiny.yaml").write_text(TINY)
    mine.presets = ["config/suites.yaml", "tiny.yaml"]
    return mine


def test_a_suites_table_has_both_heads_and_both_controls(suites):
    suites.run("tables/shuffled_plus.tex")
    table = pd.read_csv(suites.results / "tables/shuffled_plus.csv").query("move == 'overall'")
    rows = ["shuffled", "shuffled_act", "shuffled-other_object", "shuffled_blind"]
    assert table.model.tolist() == rows and set(table.episodes) == {2}
    text = (suites.results / "tables/shuffled_plus.html").read_text()
    assert "Success is still that of the real task" in text
    assert re.search(r"another object: trained with the simulator\S+ help, on \d+ cameras", text)
    files = [suites.results / f"episodes/{model}/seed0/libero_plus.csv" for model in rows]
    records = pd.concat(map(pd.read_csv, files))
    assert records.groupby("task").start_id.nunique().tolist() == [1, 1]
    assert set(records.starts) == {"test"}
    assert dict(zip(records.model, records.needs, strict=True))["shuffled_blind"] == "nothing"

    again = suites.planned("tables/object_again.tex")
    assert "roll_out/object_blind/seed0/libero_plus_again/libero_object/2/all" in again
    assert not any(job.startswith(("train", "render", "record")) for job in again)
    ablated = suites.planned("policies/no_hand/seed0/policy.onnx")
    assert set(ablated) == {"export_policy/no_hand/seed0"}


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ("models: {groceries: {network: {head: direct}}}", "learns only libero_spatial/0"),
        ("datasets: {object: {tasks: [libero_object/2]}}", "learns only libero_object/2"),
        ("models: {groceries: {augmentation: moved_camera}}", "`camera_moves` is for the heads"),
        ("models: {no_hand: {checkpoint: {of: groceries_act}}}", "only the head follow has"),
    ],
)
def test_what_a_head_cannot_learn_is_refused(suites, change, message):
    (suites.root / "change.yaml").write_text(change)
    done = suites.run(presets=["change.yaml"], options=["--dry-run"], check=False)
    assert done.returncode and message in done.stdout
