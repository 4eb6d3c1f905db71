"""The installed wheel and a study outside the checkout, where the tests build what they need."""

import hashlib
import json
import os
import re
import shutil
import subprocess
import sys
import tempfile
from functools import reduce
from pathlib import Path
from unittest import mock

import h5py
import numpy as np
import pandas as pd
import pytest

# These crash a process that already has a Mesa context, so they come before any test's.
import timm  # noqa: F401
import torch._dynamo  # noqa: F401
from filelock import FileLock

import forked
from viewshift.data.demos import read_demos
from viewshift.env.environment import LiberoEnv
from viewshift.tasks import compiler
from viewshift.tasks.cache import compiled
from viewshift.tasks.catalogue import TaskId
from viewshift.tasks.download import verified_assets
from viewshift.tasks.scene import Scene
from viewshift.tasks.settings import OPEN_AND_WAIT
from viewshift.tasks.stock import StockTask

ROOT = Path(__file__).parents[1]
NO_NETWORK = """
import sys

def refuse(event, arguments):
    if event == "socket.getaddrinfo" or event == "socket.connect" and arguments[0].family > 1:
        raise OSError(101, "Network is unreachable")

sys.addaudithook(refuse)
"""


class Workspace:
    """A study that runs the smoke preset, with viewshift installed in its folder `site`."""

    def __init__(self, root):
        self.root, self.results = root, root / "results/smoke"
        self.env = os.environ | {"PYTHONPATH": str(root / "site")}
        self.presets = []
        self.package = root / "site/viewshift"
        # Test workers take turns at a study that they share.
        self.turn = FileLock(root.with_name(f"{root.name}.lock"), is_singleton=True)

    def offline(self):
        """Return the same study, in which no Python process can open a connection."""
        (self.root / "offline").mkdir(exist_ok=True)
        with self.turn:
            (self.root / "offline/sitecustomize.py").write_text(NO_NETWORK)
        other = Offline(self.root)
        other.env["PYTHONPATH"] += f"{os.pathsep}{self.root / 'offline'}"
        return other

    def command(self, *targets, options=(), presets=(), cores=2):
        files = ["config/smoke.yaml", *self.presets, *presets]
        paths = [f"results/smoke/{t}" if "/" in t else t for t in targets]
        start = [sys.executable, "-m", "snakemake", "--cores", str(cores), "--configfile", *files]
        return [*start, *options, "--", *paths] if paths else [*start, *options]

    def run(self, *targets, check=True, **arguments):
        """Run Snakemake. Targets with a slash are relative to the results folder."""
        with self.turn:
            done = forked.run(self.command(*targets, **arguments), self.root, self.env, 1200)
        assert not (check and done.returncode), done.stdout[-6000:]
        return done

    def start(self, *targets, preexec_fn=None, **arguments):
        """Start Snakemake in a process group of its own."""
        pipes = {
            "stdin": subprocess.DEVNULL,
            "stdout": subprocess.PIPE,
            "stderr": subprocess.STDOUT,
        }
        # A shell's background job ignores Ctrl-C, and would hand that on.
        command = ["env", "--default-signal=INT", *self.command(*targets, **arguments)]
        return subprocess.Popen(
            command,
            cwd=self.root,
            env=self.env,
            text=True,
            start_new_session=True,
            preexec_fn=preexec_fn,
            **pipes,
        )

    def edit(self, name, old, new):
        assert old in (text := (self.root / name).read_text())
        (self.root / name).write_text(text.replace(old, new))

    def ran(self, *targets, **arguments):
        """Run Snakemake, and return the rules of which it started a job."""
        return set(re.findall(r"rule (\w+):", self.run(*targets, **arguments).stdout))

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

        with self.turn:
            shutil.copytree(self.root, root, copy_function=copy, symlinks=True)
        return Workspace(root)


class Offline(Workspace):
    def run(self, *targets, **arguments):
        """Run Snakemake in a new interpreter, since only that reads `sitecustomize`."""
        with self.turn, self.start(*targets, **arguments) as process:
            output = process.communicate(timeout=1200)[0]
        assert not process.returncode, output[-6000:]


class Mine(Workspace):
    """A new study with scenes and caches. Its table `mine` has a user's policy at two cameras."""

    def __init__(self, root, source):
        super().__init__(root)
        with source.turn:
            for name in "config", "profiles", "examples":
                shutil.copytree(source.root / name, root / name)
            for name in "scenes", "demos", "caches", "backbones":
                shutil.copytree(source.results / name, self.results / name, copy_function=os.link)
        shutil.copy(source.root / "Snakefile", root)
        shutil.copy(Path(__file__).with_name("faulty_policy.py"), root / "policy.py")
        (root / "site").symlink_to(source.root / "site")
        self.presets = ["mine.yaml"]
        policy = {"class": "policy.py:Faulty", "checkpoint": "examples/policy/waypoints.json"}
        self.config = {
            "grids": {"two": {"poses": [{}, {"dx_m": 0.1}]}},
            "models": {"own": {"policy": policy}, "blind": {"training": {"steps": 5}}},
            "tables": {
                name: {"kind": "translation", "grid": "two", "models": model}
                for name, model in {"mine": "own", "trained": "blind"}.items()
            },
        }
        self.set("models.own.policy.options.gain", 14)

    def set(self, key, value):
        *parents, last = key.split(".")
        reduce(lambda part, name: part.setdefault(name, {}), parents, self.config)[last] = value
        (self.root / "mine.yaml").write_text(json.dumps(self.config))

    def fail(self, statement, episode=0):
        """Have the policy run `statement` before that episode of each job; with None, nothing."""
        self.env["FAULT"] = f"{episode} {statement}" if statement else ""

    def successes(self, **arguments):
        self.run("tables/mine.tex", **arguments)
        return pd.read_csv(self.results / "tables/mine.csv").place.item()

    def episodes_begun(self):
        """Return how many episodes the policy has begun since this was last asked."""
        (tally := self.root / "tally").touch()
        count = tally.stat().st_size
        tally.unlink()
        return count


@pytest.fixture(scope="session", autouse=True)
def compile_in_the_worker():
    """LIBERO is loaded here, and MuJoCo has its meshes. A new process takes four times as long."""

    def here(task, arguments):
        # The compiler seeds NumPy's global generator, which a process of its own would leave alone.
        state = np.random.get_state()
        compiler.main(*map(str, [task, *arguments]))
        np.random.set_state(state)

    with mock.patch("viewshift.tasks.cache._compile", here):
        yield


@pytest.fixture(scope="session")
def workspace(pytestconfig, testrun_uid):
    """Kept in the temporary folder between runs; `--cache-clear` starts from nothing."""
    name = hashlib.sha256(f"{os.getuid()} {ROOT}".encode()).hexdigest()[:12]
    home = Path(tempfile.gettempdir(), f"viewshift-tests-{name}")
    home.mkdir(mode=0o700, exist_ok=True)
    home.chmod(0o700)  # Fails if the folder is someone else's.
    study = Workspace(home / "study")
    with study.turn:
        last_run = pytestconfig.cache.get("viewshift/installed_by", None)
        if not last_run:
            shutil.rmtree(study.root, ignore_errors=True)
        if last_run != testrun_uid:
            install(study)
            pytestconfig.cache.set("viewshift/installed_by", testrun_uid)
    return study


def install(study):
    """Put the wheel, a new study and the examples in place. Results stay."""
    for folder in "site", "wheel", "config", "profiles", "examples":
        shutil.rmtree(study.root / folder, ignore_errors=True)
    (study.root / "Snakefile").unlink(missing_ok=True)

    def pip(*arguments):
        subprocess.run([sys.executable, "-m", "pip", "-q", *arguments, "--no-deps"], check=True)

    pip("wheel", ROOT, "--no-build-isolation", "--wheel-dir", study.root / "wheel")
    pip("install", *study.root.glob("wheel/*.whl"), "--target", study.root / "site")
    subprocess.run(
        [study.root / "site/bin/viewshift", "init", study.root], env=study.env, check=True
    )
    shutil.copytree(ROOT / "examples", study.root / "examples")


@pytest.fixture(scope="session")
def smoke(workspace):
    """The smoke preset, built whole, with no network after `prefetch`."""
    workspace.run("prefetch")
    workspace.offline().run(cores=8)
    return workspace


@pytest.fixture
def scratch(smoke, worker_id):
    """A finished smoke run that a test may change."""
    root = smoke.root.with_name(f"scratch-{worker_id}")
    shutil.rmtree(root, ignore_errors=True)
    yield smoke.clone(root)
    shutil.rmtree(root)


@pytest.fixture(scope="session")
def new_study(workspace):
    caches = [f"caches/fixed/translation_vp/{split}.h5" for split in ("train", "validation")]
    others = "scenes/task.safetensors", "backbones/resnet18.tv_in1k.safetensors"
    workspace.run(*caches, *others)
    return lambda root: Mine(root, workspace)


@pytest.fixture
def mine(new_study, tmp_path):
    yield new_study(tmp_path / "study")
    shutil.rmtree(tmp_path / "study")


@pytest.fixture(scope="session")
def envs(workspace):
    paths = {name: f"scenes/{name}/physics.mjb" for name in ("fixed", "scattered")}
    workspace.run(*paths.values())
    return {name: LiberoEnv(Scene.load(workspace.results / path)) for name, path in paths.items()}


@pytest.fixture(scope="session")
def env(envs):
    return envs["fixed"]


@pytest.fixture(scope="session")
def sim(env):
    return env.sim


@pytest.fixture(scope="session")
def demos(workspace):
    return read_demos(workspace.build("demos/fixed/train-5.h5"))


@pytest.fixture(scope="session")
def spatial():
    """The source and the physics of the default task."""
    return compiled(TaskId("libero_spatial", 0))


@pytest.fixture(scope="session")
def stock_task():
    verified_assets()
    return StockTask(TaskId("libero_spatial", 0))


@pytest.fixture(scope="session")
def libero_file(stock_task, tmp_path_factory):
    """Seven short demos, recorded through stock LIBERO in the layout of its create_dataset.py.

    To keep them short, the last state of each has the bowl put on the plate.
    """
    path, env = (
        tmp_path_factory.mktemp("libero") / "demos.hdf5",
        stock_task.make_env(64, hard_reset=False),
    )
    move, hold = [0.3, 0.5, -0.4, 0.1, 0, 0, -1], [0, 0, 0, 0, 0, 0, 1]
    actions = np.array([move] * 3 + [OPEN_AND_WAIT] * 6 + [hold] * 2)
    with h5py.File(path, "w") as file:
        data = file.create_group("data")
        data.attrs["bddl_file_name"] = stock_task.bddl_file
        data.attrs["problem_info"] = json.dumps({"language_instruction": env.language_instruction})
        for number in range(7):
            env.seed(100 + number)
            env.reset()
            env.set_init_state(stock_task.stored_starts[number])
            for _ in range(10):
                env.step(OPEN_AND_WAIT)
            states, seen = [], []
            for action in actions:
                states.append(env.get_sim_state())
                seen.append(env.step(action)[0])
            bowl, plate = (
                1 + env.sim.model.get_joint_qpos_addr(f"{name}_1_joint0")[0]
                for name in ("akita_black_bowl", "plate")
            )
            states[-1][bowl : bowl + 3] = states[-1][plate : plate + 3] + [0, 0, 0.01]
            demo = data.create_group(f"demo_{number}")
            demo.attrs["model_file"] = env.sim.model.get_xml()
            demo["states"], demo["actions"] = states, actions
            demo["obs/agentview_rgb"] = [each["agentview_image"] for each in seen]
            demo["obs/ee_pos"] = [each["robot0_eef_pos"] for each in seen]
    env.close()
    return path
