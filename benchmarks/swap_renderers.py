"""Train under each renderer, and test each policy under both, at validation poses and starts."""

import subprocess
import sys
from concurrent.futures import ProcessPoolExecutor
from itertools import product
from pathlib import Path

import numpy as np
import yaml

from viewshift.evaluate.cells import Evaluator
from viewshift.evaluate.runner import GraphPolicy
from viewshift.evaluate.settings import Trial
from viewshift.study.config import Study

ROOT = Path(__file__).resolve().parents[1]
STUDY = Study.model_validate(yaml.safe_load((ROOT / "config/config.yaml").read_text()))
MODELS, DETAILS = ("crop", "image_only"), ("fast", "stock")
GRIDS, EPISODES = ("val_rotation", "val_translation"), 3


def successes(model: str, trained: str, tested: str) -> np.ndarray:
    """Return whether each episode succeeds."""
    results, layout = Path("results", f"swap-{trained}"), STUDY.resolved(model).layout
    render = STUDY.render.model_copy(update={"detail": tested})
    trial = Trial(starts="validation", layout=STUDY.layouts[layout], render=render)
    policy = GraphPolicy(ROOT / results / f"policies/{model}/seed0/policy.onnx", render)
    scenes = ROOT / results / "scenes"
    evaluator = Evaluator(policy, scenes / layout / "physics.mjb", scenes / "task.xml", trial)
    episodes = product((p for grid in GRIDS for p in STUDY.cells(grid).values()), range(EPISODES))
    return np.array([evaluator.run(*each).score.outcome == "place" for each in episodes])


def main() -> None:
    for detail in DETAILS:
        results = f"results/swap-{detail}"
        options = ["--config", f"results={results}", f"render={{detail: {detail}}}"]
        targets = [f"{results}/policies/{model}/seed0/policy.onnx" for model in MODELS]
        command = [sys.executable, "-m", "snakemake", "--cores", "all", "--quiet", "rules"]
        subprocess.run([*command, *options, "--", *targets], cwd=ROOT, check=True)
    with ProcessPoolExecutor(2) as pool:
        runs = {run: pool.submit(successes, *run) for run in product(MODELS, DETAILS, DETAILS)}
        for model, trained in product(MODELS, DETAILS):
            fast, stock = (runs[model, trained, tested].result() for tested in DETAILS)
            print(
                f"{model}, trained under {trained}: of {len(fast)} episodes, {sum(fast & stock)} "
                f"succeed under both, {sum(fast & ~stock)} under fast alone, and "
                f"{sum(stock & ~fast)} under stock alone",
                flush=True,
            )


if __name__ == "__main__":
    main()
