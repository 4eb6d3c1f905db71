"""Each of examples/, run in the installed study as its page says."""

import json
import re
import shutil
import socket
import subprocess
import sys

import pandas as pd
import pytest


def planned_rules(run, *targets, **arguments):
    return {job.split("/")[0] for job in run.planned(*targets, **arguments)}


def test_a_policy_class_beside_a_built_in_one_and_what_reruns_it(scratch):
    presets, folder = ["examples/policy/class.yaml", "more.yaml"], scratch.root / "examples/policy"
    (scratch.root / "more.yaml").write_text(
        "build: mine\nvideos: {model: waypoints, grid: translation}"
    )
    targets = "tables/mine.tex", "tables/mine/failures.tex", "figures/mine/training.pdf"
    targets = *targets, "videos/waypoints/seed0/translation/stock/0.webm"
    scratch.run(*targets, presets=presets)
    table = pd.read_csv(scratch.results / "tables/mine.csv", index_col="model")
    assert table.place["waypoints"] == table.episodes["crop"] == 2
    assert [path.stem for path in scratch.results.glob("rollouts/waypoints/**/*.npz")] == ["all"]

    target, again = (
        "episodes/waypoints/seed0/translation.csv",
        {"roll_out_external", "collect_episodes"},
    )
    for file, old, new, expected in [
        ("waypoints.py", "import json", "import json  # A remark.", set()),
        (
            "class.yaml",
            "options:",
            "max_jobs: 2\n      resources: {mem_mb: 9}\n      options:",
            set(),
        ),
        ("waypoints.py", "0.09", "0.08", again),
        ("waypoints.json", "0.157", "0.158", again),
        ("class.yaml", "gain: 14", "gain: 13", again),
        ("class.yaml", "options:", "version: 2\n      options:", again),
    ]:
        scratch.edit(folder / file, old, new)
        assert planned_rules(scratch, target, presets=presets) == expected
        scratch.edit(folder / file, new, old)


def test_a_policy_loads_before_opengl_and_only_max_jobs_call_it_at_once(scratch):
    (scratch.root / "late.py").write_text(
        "import os, time\n"
        "class Late:\n"
        "    inputs, output = ['image'], 'actions'\n"
        "    def __init__(self):\n"
        "        assert 'swrast' not in open('/proc/self/maps').read()\n"
        "        os.mkdir('busy'); time.sleep(2); os.rmdir('busy')\n"
        "    def reset(self):\n"
        "        assert 'libGL' in open('/proc/self/maps').read()\n"
        "    def act(self, seen): return [[0] * 7] * 200\n"
    )
    entry = "{class: 'late.py:Late', cells_per_job: 3}"
    (scratch.root / "late.yaml").write_text(f"models: {{late: {{policy: {entry}}}}}")
    scratch.run("episodes/late/seed0/rotation.csv", presets=["late.yaml"])
    assert len(list(scratch.results.glob("rollouts/late/seed0/rotation/*.npz"))) == 2
    assert (
        pd.read_csv(scratch.results / "episodes/late/seed0/rotation.csv").needs.tolist()
        == ["image"] * 4
    )


def test_a_server_that_is_down_scores_nothing(scratch):
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))
        address = f"127.0.0.1:{unused.getsockname()[1]}"
        scratch.edit(scratch.root / "examples/policy/server.yaml", "127.0.0.1:8000", address)
        scratch.edit(
            scratch.root / "examples/policy/server.yaml", "version:", "timeout_s: 1\n      version:"
        )
        done = scratch.run(
            "tables/served.tex", presets=["examples/policy/server.yaml"], check=False
        )
    assert f"error: no connection to the policy server at ws://{address}" in done.stdout
    assert not list(scratch.results.glob("*/served/seed0/**/*.[nc][ps][zv]"))


@pytest.mark.slow
def test_demos_from_a_libero_file(scratch, libero_file):
    shutil.copy(libero_file, scratch.root / "demos.hdf5")
    (scratch.root / "few.yaml").write_text("datasets: {teleoperated: {validation_demos: 2}}")
    presets = ["examples/demos/config.yaml", "few.yaml"]
    scratch.run("tables/mine.tex", presets=presets)
    table = (scratch.results / "tables/mine.tex").read_text()
    assert "Teleoperated, crop: 5 demos from a LIBERO file." in table
    assert "Crop: 5 demos from a scripted expert." in table
    (scratch.root / "demos.hdf5").touch()
    assert scratch.planned("tables/mine.tex", presets=presets) == set()


@pytest.mark.slow
def test_another_task(scratch):
    target = "results/stove/episodes/blind/seed0/translation.csv"
    scratch.run(options=["--", target], presets=["examples/task/config.yaml"])
    records = pd.read_csv(scratch.root / target)
    # A blind policy finds the bowl only if its demos and its episodes are of the same task.
    assert records.task.tolist() == [7, 7] and "miss" not in set(records.outcome)
    about = json.loads((scratch.root / "results/stove/scenes/task.xml.json").read_text())["about"]
    assert about["task"] == "libero_spatial/7"


@pytest.mark.slow
def test_files_of_cameras_and_a_function_as_augmentation(scratch):
    presets, folder = ["examples/cameras/config.yaml"], scratch.root / "examples/cameras"
    scratch.run("tables/mine.tex", presets=presets)
    records = pd.read_csv(scratch.results / "episodes/blurred/seed0/calibrated.csv")
    assert records[["cam_x", "cam_y", "cam_z"]].round(3).values.tolist() == [[0.7, 0.1, 1.55]] * 2
    scratch.edit(folder / "rig.csv", "shifted,0,0,0.1", "shifted,0,0,0.12")
    jobs = scratch.planned("episodes/crop/seed0/rig.csv", presets=presets)
    assert jobs == {"roll_out/crop/seed0/rig/dx0.12_dy0", "collect_episodes/crop/seed0/rig"}
    scratch.edit(folder / "rig.csv", "shifted,0,0,0.12", "shifted,0,0,0.1")
    scratch.edit(folder / "blur.py", "0.1", "0.2")
    jobs = scratch.planned("tables/mine.tex", presets=presets)
    assert {job for job in jobs if job.startswith("train")} == {"train_policy/blurred/seed0"}


def test_the_workflow_as_a_module(scratch):
    shutil.copy(scratch.root / "examples/module/Snakefile", scratch.root)
    (scratch.root / "config/config.yaml").unlink()
    (scratch.results / "episodes/blind/seed0/translation.csv").unlink()
    assert "rule viewshift_collect_episodes" in scratch.run().stdout
    assert (scratch.root / "successes.txt").read_text() == "2\n"


def viewshift(run, *arguments, **variables):
    command = [sys.executable, run.root / "site/bin/viewshift", *arguments]
    return subprocess.run(command, env=run.env | variables, capture_output=True, text=True)


def test_init_replaces_nothing_of_the_users(workspace, tmp_path):
    (tmp_path / "Snakefile").write_text("mine")
    assert "Snakefile exists" in viewshift(workspace, "init", tmp_path).stderr
    assert [(path.name, path.read_text()) for path in tmp_path.iterdir()] == [("Snakefile", "mine")]


def test_doctor_passes_here_and_says_how_to_mend_a_bare_machine(smoke, tmp_path):
    done = viewshift(smoke, "doctor")
    assert not done.returncode
    assert {"OpenGL", "assets", "models"} <= set(re.findall(r"^ok +(\w+)", done.stdout, re.M))
    empty = dict.fromkeys(["XDG_CACHE_HOME", "HF_HUB_CACHE", "PATH"], str(tmp_path))
    done = viewshift(smoke, "doctor", __EGL_VENDOR_LIBRARY_DIRS=str(tmp_path), **empty)
    assert not done.returncode
    for line in (
        "note +OpenGL .*apt-get",
        "assets .*prefetch",
        "models .*prefetch",
        "LaTeX .*apt-get",
    ):
        assert re.search(line, done.stdout)
