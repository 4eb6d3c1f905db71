"""Hold every task to stock LIBERO or to MuJoCo's pixels, or time it. See docs/performance.md."""

import argparse
import json
import os
import statistics
import subprocess
import sys
import time
from collections.abc import Callable
from pathlib import Path

import numpy as np

import pixels
import side_by_side as both
import viewshift
from viewshift.tasks.stock import StockTask

FRAME_LIMIT, SIDE = 0.1, 128
OPEN = "import viewshift; viewshift.make({!r}, cameras=()).reset(seed=0)"
LOOK = """
import viewshift
dict((env := viewshift.make({!r})).reset(seed=0)[0])
print(flush=True)
for _ in range(100):
    dict(env.step(env.action_space.sample())[0])
print(*(line.split()[1] for line in open("/proc/self/status") if "VmHWM" in line))
"""


def fidelity(task: viewshift.TaskId) -> dict[str, float]:
    """Return the largest differences from LIBERO, and the limit that applies to qpos."""
    env = viewshift.make(task, cameras=(), resolution=SIDE, detail="stock")
    reference = StockTask(task)
    actions, state = both.rummage(env), reference.stored_starts[both.START]
    stock = reference.make_env(SIDE, both.STOCK_CAMERAS)
    both.begin_stock(stock, state, settle_steps=0)
    env.settle_steps, actions = 0, [both.OPEN_AND_WAIT] * 10 + actions
    env.reset(seed=both.SEED, options={"start": both.START})
    found = both.worst(both.differences(env, stock, actions, looks=(9, 60, 109)))
    stock.close()
    env.close()
    return found | {"limit": both.qpos_limit(found["qpos"], task, state, actions)}


def speed(task: viewshift.TaskId) -> dict[str, float]:
    """Return the seconds of a control step with no camera on each side, and to open the task."""
    env, reference = viewshift.make(task, cameras=()), StockTask(task)
    actions, stock = both.rummage(env), reference.make_env()

    def seconds(step: Callable[[np.ndarray], object]) -> float:
        start = time.perf_counter()
        for action in actions:
            step(action)
        return (time.perf_counter() - start) / len(actions)

    rounds = []
    for _ in range(3):
        env.reset(seed=both.SEED, options={"start": both.START})
        both.begin_stock(stock, reference.stored_starts[both.START])
        rounds.append((seconds(env.step), seconds(stock.step)))
    ours, peer = map(statistics.median, zip(*rounds, strict=True))
    start = time.perf_counter()
    subprocess.run([sys.executable, "-c", OPEN.format(str(task))], check=True)
    return {"ours": ours, "peer": peer, "ratio": peer / ours, "open": time.perf_counter() - start}


def first_frame(task: viewshift.TaskId) -> dict[str, float]:
    """Return a new process's seconds to both frames, and its peak memory over 100 more steps."""
    dict(viewshift.make(task).reset()[0])
    start, command = time.perf_counter(), [sys.executable, "-c", LOOK.format(str(task))]
    with subprocess.Popen(command, stdout=subprocess.PIPE) as process:
        process.stdout.readline()
        seconds = time.perf_counter() - start
        return {"seconds": seconds, "megabytes": int(process.stdout.read()) * 1024 / 1e6}


MEASURES = {"fidelity": fidelity, "speed": speed, "pixels": pixels.worst_differences}
MEASURES |= {"first_frame": first_frame}


def summarise(rows: dict[str, dict[str, float]]) -> bool:
    """Print each figure's range over the tasks, and return whether all kept their limits."""
    for key in next(iter(rows.values())):
        values = {task: row[key] for task, row in rows.items()}
        low, high = min(values, key=values.get), max(values, key=values.get)
        print(
            f"{key:17} median {statistics.median(values.values()):<9.3g} "
            f"least {values[low]:<9.3g} ({low}), most {values[high]:<9.3g} ({high})"
        )
    compared = {task: row for task, row in rows.items() if "limit" in row}
    for task, row in compared.items():
        if row["qpos"] >= both.QPOS_LIMIT:
            print(f"{task}: qpos differs by {row['qpos']:.2g}, and the limit is {row['limit']:.2g}")
    drawn = all(
        row.get(key, 0) < limit for row in rows.values() for key, limit in pixels.LIMITS.items()
    )
    return drawn and all(
        row["qpos"] < row["limit"]
        and (row["qpos"] >= both.QPOS_LIMIT or max(row[name] for name in both.FRAMES) < FRAME_LIMIT)
        and not row["success"]
        for row in compared.values()
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("measure", choices=MEASURES)
    parser.add_argument("tasks", nargs="*", metavar="TASK", help="suites or tasks; by default all")
    parser.add_argument("--json", type=Path, metavar="FILE", help="write each task's figures")
    arguments, rows = parser.parse_args(), {}
    if arguments.measure in ("speed", "first_frame"):
        os.sched_setaffinity(0, {max(os.sched_getaffinity(0))})
    for task in viewshift.list_tasks(*arguments.tasks):
        rows[str(task)] = row = MEASURES[arguments.measure](task)
        print(task, *(f"{key} {value:.2g}" for key, value in row.items()), flush=True)
        if arguments.json:
            arguments.json.write_text(json.dumps(rows, indent=1) + "\n")
    sys.exit(0 if summarise(rows) else "Some tasks are beyond their limits.")


if __name__ == "__main__":
    main()
