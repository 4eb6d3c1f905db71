"""Random sequences of edits and mishaps. A run that succeeds gives the tables of a clean build.

SEQUENCES=200 runs that many, where the default is a few.
"""

import json
import os
import random
import shutil
import signal
import time
from contextlib import suppress

import pytest

SETTINGS = {
    "models.own.policy.options.gain": [14, 0],
    "rollout.max_steps": [120, 60],
    "grids.two.poses": [[{}, {"dx_m": 0.1}], [{}]],
    "models.blind.training.steps": [5, 6],
}
FIRST = {key: values[0] for key, values in SETTINGS.items()} | {"speed": 1.0}
MODELS = {"mine": "own", "trained": "blind"}
STEPS = 5


def put(study, state):
    for key in SETTINGS:
        study.set(key, state[key])
    text = (study.root / "policy.py").read_text()
    study.edit("policy.py", text[text.index("SPEED = ") :][:11], f"SPEED = {state['speed']}")


def contents(results, table):
    """Return a table, and its records, which tell apart states whose counts are equal."""
    names = f"tables/{table}.tex", f"tables/{table}.csv", f"episodes/{MODELS[table]}/seed0/two.csv"
    return [(results / name).read_text() for name in names]


@pytest.fixture(scope="module")
def clean(new_study, tmp_path_factory):
    """Return a table as a new study builds it, and the folder of the first state's build."""
    built = {}

    def build(state, *tables):
        study = new_study(tmp_path_factory.mktemp("clean") / "study")
        put(study, state)
        study.run(*(f"tables/{table}.tex" for table in tables))
        built.update({name(state, table): contents(study.results, table) for table in tables})
        return study

    def name(state, table):
        others = ("blind",) if table == "mine" else ("own", "speed")
        return table, json.dumps([v for k, v in state.items() if not any(o in k for o in others)])

    def expected(state, table):
        if name(state, table) not in built:
            shutil.rmtree(build(state, table).root)
        return built[name(state, table)]

    return expected, build(FIRST, *MODELS)


class Researcher:
    def __init__(self, study, expected, rng):
        self.study, self.expected, self.rng = study, expected, rng
        self.history, self.results = [FIRST], study.results
        self.spelling = "results/smoke"

    def change(self, **changes):
        self.history.append(self.history[-1] | changes)
        put(self.study, self.history[-1])

    def change_a_setting(self):
        [key] = self.rng.choices(list(SETTINGS), [4, 2, 2, 1])
        self.change(**{key: next(v for v in SETTINGS[key] if v != self.history[-1][key])})

    def edit_the_policy(self):
        self.change(speed=0.7 if self.history[-1]["speed"] == 1 else 1.0)

    def undo(self):
        self.history = self.history[:-1] or self.history
        put(self.study, self.history[-1])

    def fail_a_job(self):
        fault = self.rng.choice(["raise KeyError", "os.kill(os.getpid(), 15)", "os._exit(0)"])
        self.study.fail(fault, episode=self.rng.randrange(2))
        self.run(check=False)
        self.study.fail(None)

    def kill_the_run(self):
        """Kill all its processes, or Snakemake alone, which leaves its jobs running."""
        kill, delay_s = self.rng.choice([os.kill, os.killpg]), self.rng.uniform(0, 2.5)
        number = self.rng.choice([signal.SIGKILL, signal.SIGKILL, signal.SIGINT, signal.SIGTERM])
        with self.study.start(options=self.options(self.tables())) as run:
            if any("rule " in line for line in run.stdout):
                time.sleep(delay_s)
                with suppress(ProcessLookupError):
                    kill(run.pid, number)
            run.wait(300)

    def touch(self):
        self.study.run(options=["--touch", *self.options(self.tables())], check=False)

    def delete_snakemakes_memory(self):
        shutil.rmtree(self.study.root / ".snakemake", ignore_errors=True)

    def move_the_folder(self):
        name = self.rng.choice(["results/smoke", "moved", "moved again"])
        self.results = self.results.rename(self.study.root / name)
        self.spelling = self.rng.choice([name, str(self.results)])

    def tables(self):
        return self.rng.choice([["mine"]] * 4 + [["trained"], list(MODELS)])

    def options(self, tables):
        targets = [f"{self.spelling}/tables/{table}.tex" for table in tables]
        return ["--latency-wait", "1", "--config", f"results={self.spelling}", "--", *targets]

    def run(self, check=True):
        tables = self.tables()
        done = self.study.run(options=self.options(tables), check=check)
        for table in tables if not done.returncode else ():
            assert contents(self.results, table) == self.expected(self.history[-1], table)


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(int(os.environ.get("SEQUENCES", 2))))
def test_a_random_sequence(mine, clean, seed):
    (expected, first), rng = clean, random.Random(seed)
    for name in "policies", "rollouts", "episodes", "tables":
        shutil.copytree(first.results / name, mine.results / name)
    shutil.copytree(first.root / ".snakemake", mine.root / ".snakemake")
    put(mine, FIRST)
    user = Researcher(mine, expected, rng)
    changes = [user.change_a_setting, user.edit_the_policy]
    mishaps = [user.fail_a_job, user.kill_the_run, user.touch, user.delete_snakemakes_memory]
    actions = [*changes, *mishaps, user.move_the_folder, user.undo, user.run]
    for action in [rng.choice(changes), *rng.choices(actions, k=STEPS)]:
        print(action.__name__)
        action()
    user.run()
