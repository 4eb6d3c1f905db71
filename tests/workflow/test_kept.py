"""Finished work is not done again."""

import json
import shutil

import pytest
from filelock import FileLock

WEIGHTS = "policies/blind/seed0/weights.safetensors"


@pytest.mark.parametrize("fault", ["raise KeyError('mine')", "os.killpg(0, 2)"])
def test_an_evaluation_resumes_by_episode(mine, fault):
    mine.set("grids.two.episodes", 2)
    mine.fail(fault, episode=3)
    with mine.start("tables/mine.tex") as run:
        output = run.stdout.read()
    assert run.returncode and mine.episodes_begun() == 3
    if "KeyError" in fault:
        assert "episode 1 of the cell stock" in output and "kept: 3 of 4" in output
        assert max(map(len, output.splitlines())) < 500 and "Cannot restore" not in output
    mine.fail(None)
    assert mine.successes() == 4 and mine.episodes_begun() == 1
    records = (mine.results / "episodes/own/seed0/two.csv").read_text()
    mine.run("tables/mine.tex", options=["--forcerun", "roll_out_external"])
    assert mine.episodes_begun() == 4
    assert (mine.results / "episodes/own/seed0/two.csv").read_text() == records


def test_a_typo_that_is_undone_and_a_grid_that_grows(mine):
    mine.run("tables/mine.tex")
    mine.edit("policy.py", "* SPEED", "* SPED")
    assert mine.run("tables/mine.tex", check=False).returncode
    mine.edit("policy.py", "* SPED", "* SPEED")
    assert not mine.ran("tables/mine.tex")
    assert (mine.results / "rollouts/own/seed0/two/all.npz").exists()
    assert mine.episodes_begun() == 2
    mine.set("grids.two.poses", [{}, {"dx_m": 0.1}, {"dx_m": 0.05}])
    assert mine.successes() == 3 and mine.episodes_begun() == 1


def test_an_earlier_setting_a_deleted_cache_and_a_copy_retrain_nothing(mine):
    first = mine.build(WEIGHTS).read_bytes()
    shutil.rmtree(mine.results / "caches")
    mine.set("models.other", {"network": {"backbone": None}, "training": {"steps": 2}})
    both = WEIGHTS, WEIGHTS.replace("blind", "other")
    assert {job for job in mine.planned(*both) if "train_" in job} == {"train_policy/other/seed0"}
    mine.set("models.blind.training.steps", 6)
    assert mine.build(WEIGHTS).read_bytes() != first
    mine.set("models.blind.training.steps", 5)
    assert not mine.planned(WEIGHTS)
    shutil.copytree(mine.results, mine.root / "copy", copy_function=shutil.copy)
    assert not mine.ran(options=["--config", "results=copy", "--", f"copy/{WEIGHTS}"])
    assert (mine.root / "copy" / WEIGHTS).read_bytes() == first


def test_an_upgrade_keeps_weights_whose_inputs_come_out_the_same(mine):
    first = mine.build(WEIGHTS).read_bytes()
    installed = (mine.root / "site").resolve()
    (mine.root / "site").unlink()
    shutil.copytree(installed, mine.root / "site")
    mine.edit("site/viewshift/data/expert.py", "_HIGH_M", "_TALL_M")
    output = mine.run(WEIGHTS).stdout
    assert "rule record_demos" in output and "weights.safetensors is kept" in output
    assert (mine.results / WEIGHTS).read_bytes() == first
    assert not mine.ran(WEIGHTS)


def test_a_job_that_snakemake_takes_for_unfinished_keeps_its_output(mine):
    recording = mine.build("rollouts/own/seed0/two/all.npz")
    mine.fail("os.killpg(0, 9)")
    with mine.start("rollouts/own/seed0/two/all.npz", options=["--force"]) as run:
        run.stdout.read()
    mine.fail(None)
    assert mine.successes() == 2 and mine.episodes_begun() == 2
    assert recording.exists()


def test_tasks_stand_side_by_side(mine):
    mine.run("tables/mine.tex")
    mine.run("tables/mine.tex", options=["--config", "task=2"])
    for folder, task in (mine.results, 2), (mine.results / "tasks/libero_spatial/0", 0):
        assert rf"Task libero\_spatial/{task}." in (folder / "tables/mine.tex").read_text()
        scene = json.loads((folder / "scenes/task.xml.json").read_text())
        assert scene["provenance"]["settings"]["task"]["number"] == task
    assert not mine.ran("tables/mine.tex")
    assert r"Task libero\_spatial/0." in (mine.results / "tables/mine.tex").read_text()
    assert (
        r"Task libero\_spatial/2."
        in (mine.results / "tasks/libero_spatial/2/tables/mine.tex").read_text()
    )


@pytest.mark.parametrize("snakefile", ["Snakefile", "examples/module/Snakefile"])
def test_a_second_run_in_one_results_folder_is_refused(mine, snakefile):
    with FileLock(mine.results / ".lock"):
        done = mine.run("tables/mine.tex", options=["--snakefile", snakefile], check=False)
    assert done.returncode and "Another run is writing to results/smoke" in done.stdout
    assert not mine.episodes_begun()
