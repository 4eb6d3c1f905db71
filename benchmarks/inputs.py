"""Time each kind of input that users bring, small and large, through Snakemake on one core."""

import itertools
import json
import shutil
import subprocess
import sys
import threading
import time
from pathlib import Path

import h5py
import msgpack
import numpy as np
import pandas as pd
from websockets.sync.server import ServerConnection, serve

from viewshift.data.demos import read_demos
from viewshift.tasks.catalogue import TaskId

OUT = Path("results/benchmark-inputs")
WAYPOINTS = {
    "class": "examples/policy/waypoints.py:Waypoints",
    "checkpoint": "examples/policy/waypoints.json",
}


def snakemake(title: str, target: str, config: dict, *options: str) -> None:
    """Build `target`, and print the time if there is a `title`."""
    (OUT / "config.json").write_text(json.dumps({"results": str(OUT)} | config))
    files = ["--configfile", "benchmarks/config.yaml", OUT / "config.json"]
    start = time.perf_counter()
    command = [sys.executable, "-m", "snakemake", "--cores", "1", *files, *options]
    done = subprocess.run([*command, "--", OUT / target], capture_output=True, text=True)
    if done.returncode:
        sys.exit(done.stdout + done.stderr)
    if title:
        print(f"{title:56} {time.perf_counter() - start:6.1f} s", flush=True)


def poses(count: int) -> dict:
    """Return a config whose grid `mine` is a CSV file of random poses."""
    rows = np.random.default_rng(0).uniform(0, [25, 360], (count, 2))
    np.savetxt(OUT / "poses.csv", rows, delimiter=",", header="theta_deg,phi_deg", comments="")
    return {"grids": {"mine": {"poses": str(OUT / "poses.csv")}}}


def demo_file(count: int) -> dict:
    """Return a config whose data set `mine` is a file of the expert's demos in LIBERO's layout."""
    demos = itertools.cycle(read_demos(OUT / "demos/fixed/train-5.h5"))
    with h5py.File(OUT / "demos.hdf5", "w") as file:
        file.create_group("data").attrs["bddl_file_name"] = TaskId("libero_spatial", 0).name
        for number, demo in zip(range(count + 5), demos, strict=False):
            group = file.create_group(f"data/demo_{number}")
            group.attrs["model_file"] = (OUT / "scenes/task.xml").read_text()
            group["states"], group["actions"] = (
                np.pad(demo.qpos[:-1], [(0, 0), (1, 43)]),
                demo.actions,
            )
    return {"datasets": {"mine": {"file": str(OUT / "demos.hdf5"), "cameras": "five_cameras"}}}


def stand_still(connection: ServerConnection) -> None:
    connection.send(msgpack.packb({}))
    for _ in connection:
        connection.send(msgpack.packb({"actions": [[0] * 7] * 10}))


def main() -> None:
    shutil.rmtree(OUT, ignore_errors=True)
    OUT.mkdir(parents=True)
    snakemake("", "policies/crop/seed0/policy.onnx", {})
    for count in 10, 5000:
        title = f"dry run, CSV file of {count} poses"
        snakemake(title, "episodes/crop/seed0/mine.csv", poses(count), "--dry-run")
    for count in 2, 200:
        config = poses(count) | {"models": {"own": {"policy": WAYPOINTS}}}
        snakemake(f"class with no images, {count} episodes", "episodes/own/seed0/mine.csv", config)
    with serve(stand_still, "127.0.0.1", 0) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        policy = {"server": f"127.0.0.1:{server.socket.getsockname()[1]}", "version": 1}
        for count in 1, 10:
            config = poses(count) | {
                "models": {"own": {"policy": policy}},
                "rollout": {"max_steps": 220},
            }
            snakemake(
                f"server, {count} episodes of 220 steps", "episodes/own/seed0/mine.csv", config
            )
    (OUT / "large").write_bytes(np.random.default_rng(0).bytes(2 * 10**9))
    config = {"models": {"own": {"policy": WAYPOINTS | {"checkpoint": str(OUT / "large")}}}}
    for title in "dry run, new checkpoint of 2 GB", "the same again":
        snakemake(title, "episodes/own/seed0/rotation.csv", config, "--dry-run")
    (OUT / "large").unlink()
    for count in 5, 500:
        snakemake(f"import {count} demos", "demos/fixed/mine/train.h5", demo_file(count))
    for count in 5, 45:
        snakemake(
            f"import and render {count} demos", "caches/fixed/mine/train.h5", demo_file(count)
        )
    blur = {"function": "examples/cameras/blur.py:blur", "options": {"most_px": 2}}
    for title, entry in ("without", {}), ("with", blur):
        config = {"augmentations": {"crop": entry}, "training": {"steps": 40}}
        snakemake(
            f"train 40 steps {title} a function", "policies/crop/seed0/weights.safetensors", config
        )
    for count, form in itertools.product([5, 50], ["lerobot", "libero"]):
        config = {"datasets": {"mine": {"cameras": "five_cameras", "demos": count}}}
        snakemake("", f"demos/fixed/train-{count}.h5", config)
        snakemake(f"export {count} demos for {form}", f"exports/fixed/mine/{form}", config)
        timing = pd.read_table(OUT / f"timings/export_dataset/fixed/mine/{form}.tsv")
        files = (OUT / f"exports/fixed/mine/{form}").rglob("*")
        stored_mb = sum(file.stat().st_size for file in files) / 1e6
        print(f"  peak memory {timing.max_rss.item():.0f} MB, files {stored_mb:.0f} MB")
    snakemake("another task's scene and 5 demos", "demos/fixed/train-5.h5", {"task": 9})
    snakemake("50 more demos of it", "demos/fixed/train-50.h5", {"task": 9})


if __name__ == "__main__":
    main()
