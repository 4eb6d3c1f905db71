"""Count the expert's successes in each task of its two suites, from starts that no demo has."""

import argparse
import subprocess
import sys
from pathlib import Path

import numpy as np

import viewshift
from viewshift.common.seeds import stream
from viewshift.data.demos import attempt
from viewshift.data.settings import Expert
from viewshift.env.settings import Layout, Shuffle
from viewshift.tasks.scene import Scene

OUT = Path("results/benchmark-expert")
RUNS = {
    "stock": (Layout(resets=True), ["libero_spatial", "libero_object"]),
    "shuffled": (Layout(shuffle=Shuffle()), ["libero_object"]),
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("layout", choices=RUNS)
    parser.add_argument("tasks", nargs="*", metavar="TASK")
    parser.add_argument("--starts", type=int, default=200)
    parser.add_argument("--stream", default="count", help="names the series of starts")
    arguments = parser.parse_args()
    layout, suites = RUNS[arguments.layout]
    tasks = viewshift.list_tasks(arguments.tasks or suites)
    files = [OUT / f"scenes/{task}/{arguments.layout}/physics.mjb" for task in tasks]
    snakemake = [sys.executable, "-m", "snakemake", "--cores", "1", "--quiet", "all"]
    subprocess.run([*snakemake, "--config", f"results={OUT}", "--", *files], check=True)
    for task, file in zip(tasks, files, strict=True):
        env, numbers = viewshift.LiberoEnv(Scene.load(file)), range(arguments.starts)
        demos = [attempt(env, layout, Expert(), stream(arguments.stream, n)) for n in numbers]
        steps = [len(demo.actions) for demo in demos if demo]
        failed = [n for n in numbers if not demos[n]]
        print(f"{task}: {len(steps)} of {len(demos)}, in {np.mean(steps):.0f} steps", end=" ")
        print(f"and {max(steps)} at most. Failed: {failed}", flush=True)


if __name__ == "__main__":
    main()
