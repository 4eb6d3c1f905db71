"""What can't run says why."""

import fcntl
import re
import runpy
import subprocess
import sys
import tomllib
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["results/smoke/tables/mine.tex"], "put `--` before it"),
        (["examples/cameras/rig.csv"], "put `--` before it"),
        (["--config", "seeds=0", "tables"], "put `--` before it"),
        (["absent.yaml"], "the config file absent.yaml does not exist"),
    ],
)
def test_a_target_among_the_config_files(mine, words, message):
    done = mine.run(options=words, check=False)
    assert done.returncode and message in done.stdout and "Traceback" not in done.stdout


def test_a_policy_may_change_its_folder_but_not_exit(mine):
    mine.fail("raise SystemExit(0)")
    assert "policy.py:Faulty called sys.exit(0)" in mine.run("tables/mine.tex", check=False).stdout
    mine.fail("os.chdir('examples')")
    assert mine.successes() == 2


def test_a_camera_that_misses_the_workspace_stops_the_run_before_any_job(mine):
    mine.set("grids.two.poses", [{"pan_deg": 90}])
    done = mine.run("tables/mine.tex", check=False)
    assert "pan90_tilt0 does not see the workspace" in done.stdout and "rule " not in done.stdout


def test_a_users_caption_says_what_was_run(mine):
    mine.set("tables.mine.models", ["own", "blind"])
    mine.set("rollout", {"max_steps": 33, "servo": {"min_steps": 2}})
    caption = re.search(r"caption\{(.*)\}", mine.build("tables/mine.tex").read_text())[1]
    for fact in (
        "own: not trained by viewshift.",
        "Blind (no image): 5 demos from a scripted expert.",
        "Blind (no image): trained for 5 steps of 32 samples.",
        r"At most 33 steps an episode, rollout.servo.min\_steps 2.",
    ):
        assert fact in caption


@pytest.fixture
def installer(tmp_path, monkeypatch):
    """`./run` in a new checkout."""
    (tmp_path / "envs").mkdir()
    for name in "run", ".python-version", "pyproject.toml", "envs/requirements.txt":
        (tmp_path / name).write_bytes((ROOT / name).read_bytes())
    monkeypatch.setattr(sys, "argv", ["run", "true"])
    return runpy.run_path(str(tmp_path / "run"))["main"]


def test_the_installer_locks_a_file_that_is_open_for_writing_as_nfs_requires(
    installer, monkeypatch
):
    def flock(file, _):
        raise SystemExit(f"writable: {file.writable()}")

    monkeypatch.setattr(fcntl, "flock", flock)
    with pytest.raises(SystemExit, match="writable: True"):
        installer()


def test_a_python_without_our_mujoco_gets_the_pinned_one_from_uv(installer, monkeypatch):
    commands = []

    def run(command, **_):
        commands.append(list(map(str, command)))
        return subprocess.CompletedProcess(command, "venv" in command)

    monkeypatch.setattr(sys, "version", "3.15.1 (main)")
    monkeypatch.setattr("venv.create", lambda *_, **__: None)
    monkeypatch.setattr(subprocess, "run", run)
    with pytest.raises(SystemExit, match="the installation failed"):
        installer()
    asked = commands[-1]
    assert asked[0].endswith("/uv")
    assert (
        f"python={asked[asked.index('--python') + 1]}\n"
        in (ROOT / "envs/viewshift.yaml").read_text()
    )


def test_every_dependency_has_a_lower_bound():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
    assert [each for each in project["dependencies"] if not re.search("[>=]=", each)] == []
