"""Compare a task of each room with stock LIBERO under MuJoCo 3.2.3, which openpi pins.

That MuJoCo is installed into a temporary folder, and the reference runs in a process of its own.
"""

import os
import pickle
import subprocess
import sys
import tempfile
from pathlib import Path

import mujoco
import numpy as np

from viewshift.tasks.catalogue import list_tasks
from viewshift.tasks.settings import OPEN_AND_WAIT
from viewshift.tasks.stock import StockTask

OLD, SIDE, SEED, STARTS = "3.2.3", 256, 7, 10
TASKS = list_tasks("libero_goal/3", "libero_object/1", "libero_10/0", "libero_10/2", "libero_10/5")
FRAMES = {"image": "agentview", "wrist_image": "robot0_eye_in_hand"}


def reference(file: Path) -> None:
    """Replace each task's actions in `file` with LIBERO's settled starts, path and frames."""
    assert mujoco.__version__ == OLD
    results = []
    for task, plans in zip(TASKS, pickle.loads(file.read_bytes()), strict=True):
        libero, paths, frames = StockTask(task), [], {}
        for start, actions in enumerate(plans):
            stock = libero.make_env(None if start else SIDE, list(FRAMES.values()))
            stock.seed(SEED)
            stock.reset()
            stock.set_init_state(libero.stored_starts[start])
            paths.append([])
            for step, action in enumerate([OPEN_AND_WAIT] * 10 + actions):
                seen = stock.step(action)[0]
                paths[-1].append(stock.sim.data.qpos.copy())
                if not start and step == 9:
                    frames = {
                        name: seen[f"{camera}_image"][::-1] for name, camera in FRAMES.items()
                    }
            stock.close()
        results.append((np.array(paths)[:, 9:], frames))
    file.write_bytes(pickle.dumps(results))


def main() -> None:
    import viewshift
    from side_by_side import rummage

    envs = [viewshift.make(task, cameras=(), resolution=SIDE, detail="stock") for task in TASKS]
    plans = [[rummage(env, SEED, start) for start in range(STARTS)] for env in envs]
    with tempfile.TemporaryDirectory() as folder:
        pip = [sys.executable, "-m", "pip", "install", "-q", "--no-deps", "--target", folder]
        subprocess.run([*pip, f"mujoco=={OLD}"], check=True)
        (file := Path(folder, "exchange.pickle")).write_bytes(pickle.dumps(plans))
        variables = os.environ | {"PYTHONPATH": f"{folder}:{os.environ.get('PYTHONPATH', '')}"}
        subprocess.run([sys.executable, __file__, file], env=variables, check=True)
        results = pickle.loads(file.read_bytes())
    print("Frames: mean difference of 255. Others: median and largest over the starts, in mm.")
    for env, actions, (theirs, frames) in zip(envs, plans, results, strict=True):
        env.reset(seed=SEED, options={"start": 0})
        paths, seen = [], env.observe(*FRAMES)
        for start in range(STARTS):
            env.reset(seed=SEED, options={"start": start})
            paths.append([env.sim.qpos, *(env.step(a) and env.sim.qpos for a in actions[start])])
        places = [env.sim.objects.place_of(b).start for b in env.sim.description.object_bodies]
        offsets = (np.array(paths) - theirs)[..., np.add.outer(places, range(3))]
        gaps_mm = 1000 * np.linalg.norm(offsets, axis=-1).max(axis=-1)
        figures = [f"{n} {np.abs(seen[n].astype(int) - frames[n]).mean():.2f}" for n in FRAMES]
        figures.append(f"brightness {frames['image'].mean():.1f}")
        for name, gaps in ("settled", gaps_mm[:, 0]), ("after 100 steps", gaps_mm[:, -1]):
            figures.append(f"objects {name} {np.median(gaps):.2g}, {gaps.max():.2g}")
        print(f"{env.task.room:12}", "; ".join(figures))


if __name__ == "__main__":
    reference(Path(sys.argv[1])) if sys.argv[1:] else main()
