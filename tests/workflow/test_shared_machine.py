"""Other users, other checkouts, and no network."""

import os
import shutil
import subprocess

import pytest
from platformdirs import user_cache_path

from viewshift.common.store import sha256

SCENE = "scenes/fixed/physics.mjb"
NOBODY = 65534


def as_another_user(run):
    """Return a command's prefix. As root, that is a user who may read our files but not write."""
    if os.geteuid():
        return []
    subprocess.run(["chown", "-R", str(NOBODY), run.root], check=True)
    rights = [f"--{kind}-caps=+dac_read_search" for kind in ("inh", "ambient")]
    return ["setpriv", f"--reuid={NOBODY}", f"--regid={NOBODY}", "--clear-groups", *rights]


@pytest.mark.slow
def test_two_users_build_at_once_and_nothing_prompts(smoke, scratch, tmp_path):
    other = type(smoke)(tmp_path)
    for name in "site", "config", "profiles":
        shutil.copytree(smoke.root / name, tmp_path / name)
    shutil.copy(smoke.root / "Snakefile", tmp_path)
    other.env |= {"HOME": str(tmp_path), "XDG_CACHE_HOME": str(tmp_path / ".cache")}
    options = ["--config", f"assets={{folder: {user_cache_path('viewshift') / 'assets'}}}"]
    commands = {
        scratch: scratch.command(SCENE, options=["--forcerun", "compile_task"]),
        other: as_another_user(other) + other.command(SCENE, options=options),
    }
    # Standard input is a terminal on which nobody types, so a prompt would wait for ever.
    keyboard, terminal = os.openpty()
    runs = [subprocess.Popen(c, cwd=r.root, env=r.env, stdin=terminal) for r, c in commands.items()]
    assert [run.wait(300) for run in runs] == [0, 0]
    os.close(keyboard)
    assert sha256(other.results / "scenes/task.xml") == sha256(scratch.results / "scenes/task.xml")
    assert not (tmp_path / ".libero").exists()


@pytest.mark.slow
def test_cached_downloads_serve_a_new_results_folder_offline(scratch):
    assert "Nothing to be done" in scratch.run("prefetch").stdout
    files = "scenes/task.safetensors", "backbones/resnet18.tv_in1k.safetensors"
    targets = [f"results/new/{file}" for file in files]
    scratch.offline().run(options=["--config", "results=results/new", "--", *targets])
    for file in files:
        assert sha256(scratch.root / "results/new" / file) == sha256(scratch.results / file)
