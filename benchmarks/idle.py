"""Time a run that has nothing to do, at the default grids and at ten times their cells.

Planning reads manifests alone. So each job writes a placeholder here, and nothing is trained.
"""

import json
import shutil
import statistics
import subprocess
import sys
import time
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from unittest import mock

from snakemake.common.configfile import load_configfile
from snakemake.utils import update_config

from viewshift.jobs import launch
from viewshift.jobs.job import Job
from viewshift.jobs.ledger import Ledger
from viewshift.study import targets
from viewshift.study.graph import Graph
from viewshift.study.load import load_study

OUT = Path("results/benchmark-idle")
TEN_TIMES = {
    "rotation": {"axes": {"theta_deg": {"first": 0, "last": 25, "count": 80}}},
    "translation": {"axes": {"dx_m": {"first": -0.15, "last": 0.15, "count": 50}}},
}


def placeholders(order: dict, slot: launch.Slot, *_: object) -> dict:
    slot.path.parent.mkdir(parents=True, exist_ok=True)
    for path in slot.outputs.values():
        path.write_text(order["key"])
    return {}


def finish(changes: dict) -> None:
    """Leave the results folder as a whole run would."""
    config = load_configfile("config/config.yaml")
    update_config(config, changes)
    graph, done = Graph(load_study(config, [])), set()
    ledger = Ledger(graph.results, True, lambda _: False, None)

    def build(job: Job) -> None:
        if job not in done:
            done.add(job)
            for need in job.needs:
                build(need)
            ledger.order(job)
            launch.carry_out(json.loads(job.order.read_bytes()))

    with mock.patch.object(launch, "_run", placeholders):
        for find in targets.tables, targets.figures, targets.videos, targets.poses:
            for job in find(graph):
                build(job)


def seconds(*options: str | Path) -> float:
    command, times = [sys.executable, "-m", "snakemake", "--cores", "2", *options], []
    for _ in range(5):
        start = time.perf_counter()
        done = subprocess.run(command, capture_output=True, text=True, check=True)
        times.append(time.perf_counter() - start)
        assert "Nothing to be done" in done.stdout + done.stderr
    return statistics.median(times)


if __name__ == "__main__":
    for title, grids in {"default": {}, "ten times": TEN_TIMES}.items():
        shutil.rmtree(OUT, ignore_errors=True)
        OUT.mkdir(parents=True)
        changes = {"results": str(OUT), "grids": grids}
        (OUT / "config.json").write_text(json.dumps(changes))
        # The folder's lock lasts as long as the process that took it.
        with ProcessPoolExecutor(1) as pool:
            pool.submit(finish, changes).result()
        files = "--configfile", OUT / "config.json"
        table, whole = seconds(*files, "--", OUT / "tables/rot.tex"), seconds(*files)
        print(f"{title:10} rot.tex {table:4.1f} s, no target {whole:4.1f} s", flush=True)
