"""No run that succeeds leaves a table with another config's numbers."""

import json
import os
import shutil
from contextlib import suppress

import pandas as pd
import psutil
import pytest

GAIN = "models.own.policy.options.gain"


@pytest.mark.parametrize(
    "fault", ["raise KeyError", pytest.param("os.kill(os.getpid(), 15)", marks=pytest.mark.slow)]
)
def test_a_rerun_that_fails_once(mine, fault):
    assert mine.successes() == 2
    mine.edit("policy.py", "SPEED = 1.0", "SPEED = 0.0")
    mine.fail(fault)
    assert mine.run("tables/mine.tex", check=False).returncode
    left_standing = (mine.results / "tables/mine.tex").exists()
    mine.fail(None)
    assert mine.successes() == 0
    assert not left_standing


@pytest.mark.slow
def test_a_training_job_that_is_killed(mine):
    weights = mine.results / "policies/blind/seed0/weights.safetensors.json"
    mine.run("tables/trained.tex")
    mine.set("models.blind.training.learning_rate", 0.002)
    with mine.start("tables/trained.tex") as run:
        assert any("rule train_policy:" in line for line in run.stdout)
        while not (job := training_process(run)):
            assert run.poll() is None
        job.kill()
        run.stdout.read()
    assert run.returncode
    mine.run("tables/trained.tex")
    settings = json.loads(weights.read_text())["provenance"]["settings"]
    assert settings["training"]["learning_rate"] == 0.002


def training_process(run):
    with suppress(psutil.Error):
        for child in psutil.Process(run.pid).children(recursive=True):
            if "python" in child.name() and "train_policy" in " ".join(child.cmdline()):
                return child


def test_another_spelling_of_the_folder_a_lost_memory_and_files_from_the_future(mine):
    assert mine.successes() == 2
    mine.set(GAIN, 0)
    mine.run(
        options=["--config", f"results={mine.results}", "--", mine.results / "tables/mine.tex"]
    )
    assert pd.read_csv(mine.results / "tables/mine.csv").place.item() == 0
    mine.set(GAIN, 13)
    shutil.rmtree(mine.root / ".snakemake")
    for file in mine.results.glob("[ert]*/**/*.*"):
        os.utime(file, (4e9, 4e9))
    assert mine.successes() == 2


def test_an_output_with_no_manifest_in_a_folder_that_snakemake_has_listed(mine):
    scenes = "scenes/fixed/physics.mjb", "scenes/task.xml", "scenes/task.safetensors"
    (mine.results / "scenes/assets.json.json").unlink()
    assert mine.ran(*scenes, "scenes/assets.json") == {"fetch_assets"}


def test_touch_blesses_nothing(mine):
    assert mine.successes() == 2
    mine.set(GAIN, 0)
    mine.run("tables/mine.tex", options=["--touch"])
    assert mine.successes() == 0


def test_a_checkpoint_that_is_overwritten_during_a_run(mine):
    mine.set("models.own.policy.cells_per_job", 1)
    mine.fail("Path('examples/policy/waypoints.json').write_text('[[0, 0, 1.2], [0, 0, 1.2]]')")
    done = mine.run("tables/mine.tex", check=False)
    assert done.returncode and "waypoints.json (checkpoint) has changed" in done.stdout
    mine.fail(None)
    assert mine.successes() == 0


def test_a_file_that_an_option_names(mine):
    (mine.root / "scale.txt").write_text("1")
    mine.set("models.own.policy.options.files", [{"scale": "scale.txt"}])
    assert mine.successes() == 2
    (mine.root / "scale.txt").write_text("0")
    assert mine.successes() == 0
    mine.set("models.own.policy.unwatched", "files")
    mine.run("tables/mine.tex")
    (mine.root / "scale.txt").write_text("1")
    assert not mine.planned("tables/mine.tex")


def test_a_module_that_only_shows_as_the_policy_runs(mine):
    (mine.root / "lib").mkdir()
    (mine.root / "lib/arch.py").write_text("SPEED = 1.0")
    found = "__import__('sys').path.append('lib') or __import__('arch').SPEED"
    mine.edit("policy.py", "SPEED = 1.0", f"SPEED = {found}")
    assert mine.successes() == 2
    mine.edit("lib/arch.py", "1.0", "0.0")
    assert mine.successes() == 0
    mine.edit("lib/arch.py", "0.0", "1.0")
    assert mine.successes() == 2 and mine.episodes_begun() == 4


def test_no_old_companion_stands_beside_a_new_table(mine):
    mine.run("tables/mine.tex", "tables/mine/intervals.tex")
    mine.set(GAIN, 0)
    assert mine.successes() == 0
    assert not list((mine.results / "tables/mine").iterdir())


def test_an_edit_that_pythons_bytecode_cache_would_miss(mine):
    mine.env.pop("PYTHONDONTWRITEBYTECODE", None)
    assert mine.successes() == 2
    stat = (mine.root / "policy.py").stat()
    mine.edit("policy.py", "SPEED = 1.0", "SPEED = 0.0")
    os.utime(mine.root / "policy.py", ns=(stat.st_atime_ns, stat.st_mtime_ns))
    assert mine.successes() == 0


def test_a_recording_that_is_made_again_and_differs(mine):
    assert mine.successes() == 2
    mine.fail("self.gain = 0")
    mine.run("rollouts/own/seed0/two/all.npz", options=["--force"])
    assert mine.successes() == 0


def test_a_table_that_is_edited_by_hand_is_written_again_and_kept(mine):
    table = mine.build("tables/mine.tex")
    right = table.read_text()
    table.write_text("mine")
    assert mine.ran("tables/mine.tex") == {"write_table"}
    assert table.read_text() == right
    assert [p.read_text() for p in mine.results.glob("earlier/tables/*/*/mine.tex")] == ["mine"]


def test_a_rule_of_the_users_follows_a_rerun_that_failed_and_a_change_back(mine):
    shutil.copy(mine.root / "examples/module/Snakefile", mine.root)
    mine.edit("Snakefile", "blind/seed0/translation", "own/seed0/two")
    mine.edit("Snakefile", "> {output:q}", "> {output:q} || true")
    shutil.rmtree(mine.root / "profiles")

    def count():
        mine.run()
        return (mine.root / "successes.txt").read_text()

    assert count() == "2\n"
    assert "Nothing to be done" in mine.run().stdout
    mine.set(GAIN, 0)
    mine.fail("raise KeyError")
    assert mine.run(check=False).returncode
    mine.fail(None)
    assert count() == "0\n"
    mine.set(GAIN, 14)
    assert count() == "2\n"
