"""One script's episode through the drop-in and through stock LIBERO. The tests use this too."""

import argparse
import os
import time
from collections.abc import Sequence
from typing import Any

import numpy as np

import side_by_side as both
import viewshift
import viewshift.libero
from viewshift.common.arrays import FloatArray
from viewshift.tasks.stock import StockTask

TASKS = viewshift.list_tasks(
    "libero_spatial/0", "libero_object/1", "libero_goal/3", "libero_10/5", "libero_90/39"
)
STATE_LIMIT = 1e-5


def recorded_actions(task: viewshift.TaskId) -> list[FloatArray]:
    """Return 250 actions: the wait, and a grasp of the goal's object, undone and done again."""
    forth = both.rummage(viewshift.make(task, cameras=()))
    back = [action * [-1, -1, -1, -1, -1, -1, 1] for action in reversed(forth[30:])]
    return [both.OPEN_AND_WAIT] * 10 + forth + back + forth[30:]


def pair(task: viewshift.TaskId, side: int = 256) -> tuple[Any, Any]:
    """Return our environment and LIBERO's, made as a script makes them."""
    bddl_file = StockTask(task).bddl_file
    from libero.libero.envs import OffScreenRenderEnv

    arguments = {"bddl_file_name": bddl_file, "camera_heights": side, "camera_widths": side}
    return viewshift.libero.OffScreenRenderEnv(**arguments), OffScreenRenderEnv(**arguments)


def differences(task: viewshift.TaskId, looks: Sequence[int] = range(250)) -> dict[str, float]:
    """Return the largest differences, with the frames compared at the steps in `looks`."""
    actions, state = recorded_actions(task), StockTask(task).stored_starts[both.START]
    ours, stock = sides = pair(task)
    for env in sides:
        both.begin_stock(env, state, settle_steps=0)
    objects = set(
        ours._env.sim.description.object_bodies + ours._env.sim.description.fixture_bodies
    )
    model, data, steps = stock.sim.model._model, stock.sim.data._data, []
    for step, action in enumerate(actions):
        both.set_looking(stock, step in looks)
        (seen, *flags), (theirs, *their_flags) = (env.step(action) for env in sides)
        roots = model.body_rootid[model.geom_bodyid[data.contact.geom]]
        names = [{model.body(root).name for root in contact} for contact in roots]
        states = [env.sim.get_state() for env in sides]
        found = {
            "qpos": np.abs(states[0].qpos - states[1].qpos).max(),
            "qvel": np.abs(states[0].qvel - states[1].qvel).max(),
            "success": float(flags != their_flags),
            "contact": any("robot0_base" in pair and pair & objects for pair in names),
        }
        for key in both.FRAMES.values() if step in looks else ():
            found[key] = np.abs(seen[key].astype(int) - theirs[key]).mean()
        steps.append(found)
    stock.close()
    found = both.worst(iter(steps))
    chaotic = found["qpos"] >= STATE_LIMIT
    limit = both.qpos_limit(found["qpos"], task, state, actions, quick=True) if chaotic else 0
    return found | {"limit": max(limit, STATE_LIMIT)}


def seconds(task: viewshift.TaskId) -> list[float]:
    """Return the time of the 250 steps on each side, with both frames read at each."""
    actions, state = recorded_actions(task), StockTask(task).stored_starts[both.START]
    times = []
    for env in pair(task):
        both.begin_stock(env, state, settle_steps=0)["agentview_image"]
        start = time.perf_counter()
        for action in actions:
            seen = env.step(action)[0]
            assert all(seen[key].shape == (256, 256, 3) for key in both.FRAMES.values())
        times.append(time.perf_counter() - start)
        env.close()
    return times


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("measure", choices=["fidelity", "speed"])
    if parser.parse_args().measure == "fidelity":
        for task in TASKS:
            print(task, *(f"{k} {v:.2g}" for k, v in differences(task).items()), flush=True)
        return
    os.sched_setaffinity(0, {max(os.sched_getaffinity(0))})
    os.environ["LP_NUM_THREADS"] = "0"
    for task in TASKS:
        ours, peer = seconds(task)
        print(f"{task}: ours {ours:.1f} s, peer {peer:.1f} s, {peer / ours:.1f}x", flush=True)


if __name__ == "__main__":
    main()
