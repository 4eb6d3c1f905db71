"""Hold an export to LeRobot's own reader and trainer, and replay its actions in stock LIBERO.

LeRobot needs Python 3.12, so it gets a second environment, which micromamba makes.
"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path

import h5py
import numpy as np

import side_by_side as both
from viewshift.tasks.catalogue import TaskId
from viewshift.tasks.stock import StockTask

LEROBOT, TASK = "lerobot[dataset,accelerate-dep]==0.7.1", TaskId("libero_spatial", 0)
OUT = Path("results/benchmark-lerobot")
FOLDER = OUT / "exports/fixed/translation_vp"
READ = """
import sys, numpy as np
from lerobot.datasets.lerobot_dataset import LeRobotDataset
data = LeRobotDataset("local/viewshift", root=sys.argv[1], video_backend="pyav")
items = [data[index] for index in range(0, len(data), 97)]
np.savez(
    sys.argv[2],
    episodes=data.num_episodes,
    all_actions=np.array(data.hf_dataset.with_format("numpy")["action"]),
    all_episodes=np.array(data.hf_dataset.with_format("numpy")["episode_index"]),
    action_mean=data.meta.stats["action"]["mean"],
    **{key: np.array([item[key] for item in items]) for key in items[0]},
)
"""


def lerobot_python(prefix: Path) -> Path:
    python = prefix / "bin/python"
    if not python.exists():
        create = ["micromamba", "create", "-qy", "-p", prefix, "-c", "conda-forge"]
        subprocess.run([*create, "python=3.12", "pip"], check=True)
    subprocess.run([python, "-m", "pip", "install", "-q", LEROBOT], check=True)
    return python


def compare(read: dict[str, np.ndarray], demos: h5py.Group) -> None:
    """Hold what LeRobot has read to the HDF5 file of the same demos, which loses nothing."""
    errors = []
    for row, (episode, step) in enumerate(
        zip(read["episode_index"], read["frame_index"], strict=True)
    ):
        demo = demos[f"demo_{episode}"]
        assert np.allclose(read["action"][row], demo["actions"][step], atol=1e-6)
        assert np.allclose(
            read["observation.state"][row, :6], demo["obs/ee_states"][step], atol=1e-6
        )
        for ours, theirs in ("image", "agentview_rgb"), ("image2", "eye_in_hand_rgb"):
            frame = 255 * read[f"observation.images.{ours}"][row].transpose(1, 2, 0)
            errors.append(np.abs(frame - demo[f"obs/{theirs}"][step][::-1, ::-1]).mean())
    assert set(read["task"]) == {TASK.instruction} and max(errors) < 4
    assert np.allclose(read["action_mean"], read["all_actions"].mean(axis=0), atol=1e-5)
    print(f"LeRobot reads {read['episodes']} episodes. Its frames differ from those that were")
    print(f"drawn by {np.mean(errors):.1f}/255 on average, and by {max(errors):.1f} at most.")


def replay(read: dict[str, np.ndarray], demos: h5py.Group) -> None:
    stock, successes = StockTask(TASK).make_env(), 0
    for episode in range(read["episodes"]):
        both.begin_stock(stock, demos[f"demo_{episode}/states"][0], seed=0, settle_steps=0)
        for action in read["all_actions"][read["all_episodes"] == episode]:
            success = stock.step(action)[2]
        successes += success
    print(f"In stock LIBERO, {successes} of {read['episodes']} replays end in success.")
    assert successes == read["episodes"]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--prefix", type=Path, default=OUT / "python", help="that environment")
    python = lerobot_python(parser.parse_args().prefix.absolute())
    targets = FOLDER / "lerobot", FOLDER / "libero"
    snakemake = [sys.executable, "-m", "snakemake", "--cores", "2", "--quiet"]
    subprocess.run([*snakemake, "--config", f"results={OUT}", "--", *targets], check=True)
    with tempfile.TemporaryDirectory() as scratch:
        offline = os.environ | {"HF_HUB_OFFLINE": "1", "HF_HOME": scratch}
        subprocess.run([python, "-c", READ, targets[0], f"{scratch}/read"], check=True, env=offline)
        read = dict(np.load(f"{scratch}/read.npz"))
        with h5py.File(targets[1] / TASK.suite / f"{TASK.name}_demo.hdf5") as file:
            compare(read, file["data"])
            replay(read, file["data"])
        options = {
            "dataset.repo_id": "local/viewshift",
            "dataset.root": targets[0],
            "dataset.video_backend": "pyav",
            "policy.type": "act",
            "policy.device": "cpu",
            "policy.push_to_hub": "false",
            "policy.pretrained_backbone_weights": "null",
            "trackio.enable": "false",
            "output_dir": f"{scratch}/act",
            "steps": 20,
            "log_freq": 5,
            "batch_size": 4,
            "num_workers": 0,
        }
        train = [python.with_name("lerobot-train"), *(f"--{k}={v}" for k, v in options.items())]
        subprocess.run(train, check=True, env=offline)
        config = Path(scratch, "act/checkpoints/last/pretrained_model/config.json")
        print("ACT was trained on", *json.loads(config.read_text())["input_features"])


if __name__ == "__main__":
    main()
