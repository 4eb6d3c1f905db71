"""A copy of the project in which the tests build what they need, through the real pipeline."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

# These crash a process that already has a Mesa context, so they come before any test's.
import timm  # noqa: F401
import torch._dynamo  # noqa: F401

from viewshift.data.demos import read_demos
from viewshift.sim.assets import verified_assets
from viewshift.sim.scene import Scene
from viewshift.sim.settings import Task
from viewshift.sim.simulator import Simulator
from viewshift.sim.stock import StockTask

ROOT = Path(__file__).parents[1]
PROJECT = ["Snakefile", "config", "envs", "profiles", "src", "workflow"]


class Workspace:
    """A checkout that runs the smoke preset."""

    def __init__(self, root):
        self.root, self.results = root, root / "results/smoke"
        self.env = os.environ | {"PYTHONPATH": str(root / "src")}

    def command(self, *targets, options=(), presets=(), cores=2):
        files = ["config/smoke.yaml", *presets]
        paths = [f"results/smoke/{t}" if "/" in t else t for t in targets]
        start = [sys.executable, "-m", "snakemake", "--cores", str(cores), "--configfile", *files]
        return [*start, *options, "--", *paths] if paths else [*start, *options]

    def run(self, *targets, check=True, **arguments):
        """Run Snakemake. Targets with a slash are relative to the results folder."""
        done = subprocess.run(
            self.command(*targets, **arguments),
            cwd=self.root,
            env=self.env,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
            timeout=1200,
        )
        assert not (check and done.returncode), done.stdout[-6000:]
        return done

    def build(self, target):
        self.run(target)
        return self.results / target

    def planned(self, *targets, options=(), **arguments):
        """Return the jobs of a dry run, each named by its log: `rule/wildcard/…`."""
        output = self.run(*targets, options=["--dry-run", *options], **arguments).stdout
        return set(re.findall(r"^ +log: results/smoke/logs/(\S+)\.log$", output, re.MULTILINE))

    def clone(self, root):
        """Return a copy to spoil. Large files are linked, so replace them and never edit them."""

        def copy(source, target):
            large = Path(source).stat().st_size > 50e6
            return os.link(source, target) if large else shutil.copy2(source, target)

        shutil.copytree(self.root, root, copy_function=copy, symlinks=True)
        return Workspace(root)


@pytest.fixture(scope="session")
def workspace(pytestconfig):
    """Kept in pytest's cache between runs; `--cache-clear` starts from nothing."""
    root = pytestconfig.cache.mkdir("workspace")
    for name in PROJECT:
        if (ROOT / name).is_dir():
            shutil.rmtree(root / name, ignore_errors=True)
            shutil.copytree(ROOT / name, root / name)
        else:
            shutil.copy2(ROOT / name, root)
    return Workspace(root)


@pytest.fixture(scope="session")
def smoke(workspace):
    """The smoke preset, built whole."""
    workspace.run(cores=8)
    return workspace


@pytest.fixture
def scratch(smoke, pytestconfig):
    """A finished smoke run that a test may change."""
    root = pytestconfig.cache.mkdir("scratch") / "checkout"
    shutil.rmtree(root, ignore_errors=True)
    yield smoke.clone(root)
    shutil.rmtree(root)


@pytest.fixture(scope="session")
def simulators(workspace):
    paths = {name: f"scenes/{name}/physics.mjb" for name in ("fixed", "scattered")}
    workspace.run(*paths.values())
    return {name: Simulator(Scene.load(workspace.results / path)) for name, path in paths.items()}


@pytest.fixture(scope="session")
def sim(simulators):
    return simulators["fixed"]


@pytest.fixture(scope="session")
def demos(workspace):
    return read_demos(workspace.build("demos/fixed/train-5.h5"))


@pytest.fixture(scope="session")
def stock_visuals(workspace):
    path = workspace.build("scenes/fixed/stock.mjb")
    return lambda: Scene.load(path)


@pytest.fixture(scope="session")
def stock_task():
    return StockTask(Task(), verified_assets())
