import json
import math
import re
import shutil
from importlib.metadata import version
from pathlib import Path

import cv2
import numpy as np
import pandas as pd
import pytest

from viewshift.evaluate.records import read_episodes

CONTRACT = (
    "model seed suite task success layout needs grid cell episode start_id "
    "theta_deg phi_deg dx_m dy_m cam_x cam_y cam_z outcome released steps failure"
)


def records(smoke, model, grid="rotation"):
    return pd.read_csv(smoke.results / f"episodes/{model}/seed0/{grid}.csv")


def test_the_smoke_preset_reaches_every_rule_but_those_with_tests_of_their_own(smoke):
    scripts = {script.stem for script in smoke.package.glob("bundle/workflow/scripts/*.py")}
    rules = {job.split("/")[0] for job in smoke.planned(options=["--forceall"])}
    for_users = {"import_demos", "roll_out_external", "export_dataset", "film_failures"}
    assert scripts - rules == for_users | {"write_tasks", "add_groceries"}


def test_the_smoke_preset_runs_from_the_wheel(scratch):
    scratch.run("poses/rotation.csv", options=["--force"])
    [order] = scratch.results.glob(".orders/list_poses/**/*.json")
    assert f"{scratch.package}/bundle/workflow/scripts/list_poses.py" in order.read_text()
    assert not scratch.root.is_relative_to(Path(__file__).parents[2])
    assert (scratch.results / "tables/rot.tex").exists()


def test_a_second_run_does_nothing(smoke):
    assert "Nothing to be done" in smoke.run().stdout


def test_records_keep_the_contract(smoke):
    crop, blind = records(smoke, "crop"), records(smoke, "blind")
    assert set(CONTRACT.split()) <= set(crop.columns)
    assert crop.start_id.equals(blind.start_id) and crop.start_id.is_unique
    assert (crop.needs[0], blind.needs[0]) == ("image", "nothing")
    assert (crop.failure.isna() == (crop.outcome == "place")).all()


def test_the_blind_control_solves_the_fixed_layout(smoke):
    assert records(smoke, "blind").outcome.tolist() == ["place"] * 4
    assert (
        r"Blind (no image) & 100\% & 100\% & 100\% \\"
        in (smoke.results / "tables/rot.tex").read_text()
    )


def test_a_table_counts_its_records(smoke):
    table = pd.read_csv(smoke.results / "tables/trans.csv", index_col="model")
    for model in "none", "crop", "all", "blind":
        counts = records(smoke, model, "translation").outcome.value_counts()
        assert table.loc[model, counts.index].tolist() == counts.tolist()


def test_a_table_can_be_traced_to_all_that_made_it(smoke):
    manifest = json.loads((smoke.results / "tables/rot.tex.json").read_text())
    made = {}
    for step in manifest["provenance"]["lineage"].values():
        made.setdefault(step["kind"], []).append(step)
    assert len(made["weights"]) == len(made["policy"]) == len(made["episodes"]) == 4
    assert {step["settings"]["training"]["steps"] for step in made["weights"]} == {20, 600}
    assert {step["settings"]["seed"] for step in made["weights"]} == {0}
    assert made["rollouts"][0]["settings"]["trial"]["rollout"]["max_steps"] == 200
    assert made["demos"][0]["settings"]["expert"]["close_steps"] == 12
    assert made["scene source"][0]["packages"]["hf-libero"] == version("hf-libero")
    assert all("commit" in step for steps in made.values() for step in steps)
    assert manifest["about"]["renderers"] == ["viewshift"]


def test_a_video_replays_its_episode(smoke):
    [path] = (smoke.results / "videos/blind").rglob("*.webm")
    episode = read_episodes(smoke.results / "rollouts/blind/seed0/rotation/all.npz")[0][-1]
    video = cv2.VideoCapture(str(path))
    frames = [video.read()[1].astype(int) for _ in range(len(episode.trace.qpos) // 2)]
    assert not video.read()[0]
    assert frames[0].shape == (448, 448, 3)
    assert (np.abs(frames[0] - [178, 114, 0]).sum(axis=2) < 90).sum() > 20


def test_the_report_holds_tables_figures_and_videos(smoke, tmp_path):
    smoke.run(options=["--report", str(tmp_path / "report.html")])
    page = (tmp_path / "report.html").read_text()
    for name in "rot.html", "pairs.html", "heatmaps.png", "augmentation_grid.png", "expert.html":
        assert name in page


def test_a_rollout_imports_neither_torch_nor_libero(scratch):
    job = "rollouts/crop/seed0/rotation/stock.npz"
    (scratch.results / job).unlink()
    scratch.env["PYTHONPROFILEIMPORTTIME"] = "1"
    scratch.run(job)
    log = (scratch.results / "logs/roll_out/crop/seed0/rotation/stock.log").read_text()
    imported = set(re.findall(r"\| +(\w+)$", log, re.MULTILINE))
    assert (scratch.results / job).exists()
    assert {"mujoco", "onnxruntime"} <= imported
    assert not {"torch", "libero", "robosuite"} & imported


def test_one_core_gives_the_same_records_as_eight(smoke, scratch):
    target = "episodes/crop/seed0/translation.csv"
    again = "render_cache", "train_policy", "export_policy", "roll_out"
    scratch.run(target, options=["--forcerun", *again], cores=1)
    assert (scratch.results / target).read_bytes() == (smoke.results / target).read_bytes()
    cell = "rollouts/crop/seed0/translation/stock.npz"
    one, eight = (read_episodes(run.results / cell)[0][0].trace.qpos for run in (scratch, smoke))
    assert np.array_equal(one, eight)


@pytest.mark.parametrize("job_per", ["grid", 2])
def test_fewer_jobs_for_the_grid_give_the_same_records(smoke, scratch, job_per):
    target, folder = "episodes/crop/seed0/rotation.csv", "rollouts/crop/seed0/rotation"
    shutil.rmtree(scratch.results / folder)
    scratch.run(target, options=["--config", f"job_per={job_per}"])
    cells, jobs = (len(list((s.results / folder).glob("*.npz"))) for s in (smoke, scratch))
    assert cells > jobs == (1 if job_per == "grid" else math.ceil(cells / 2))
    assert (scratch.results / target).read_bytes() == (smoke.results / target).read_bytes()


def test_every_table_of_the_default_config_can_be_planned(smoke, tmp_path):
    (tmp_path / "more.yaml").write_text(
        "build: [rot_length, rot_single, rot_policies, rot_scattered]"
    )
    jobs = smoke.planned(presets=[tmp_path / "more.yaml"])
    assert {"export_policy/long_half/seed0", "train_policy/long/seed0"} <= jobs
    assert "train_policy/long_half/seed0" not in jobs
    assert {"render_cache/fixed/rotation_vp/train", "train_policy/crop_scattered/seed0"} <= jobs
