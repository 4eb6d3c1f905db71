"""Read demos from an HDF5 file as LIBERO's scripts/create_dataset.py writes it.

Only states, actions and the model are read. The file's observations are a step late, and its
frames are from one camera.
"""

import json
import re
import sys
from pathlib import Path, PurePosixPath
from typing import Any
from xml.etree import ElementTree

import h5py
import numpy as np

from viewshift.common.arrays import FloatArray
from viewshift.common.errors import ViewshiftError
from viewshift.common.progress import progress
from viewshift.data.demos import Demo
from viewshift.data.settings import MAX_DEMOS, Split
from viewshift.sim.hand import Hand, gripper_width_m
from viewshift.tasks.goal import CENTRED_M
from viewshift.tasks.scene import Scene

_ABOVE_PLATE_M = 0.04
"""A bowl on the plate is lower, but a file's last state comes before its last action."""
_FALLEN_M = 0.05


def read_libero_demos(
    path: Path, scene: Scene, split: Split, demos: int | None, validation_demos: int
) -> list[Demo]:
    """Return the file's last `validation_demos`, or else its first `demos`: by default the rest.

    Demos that never succeed are left out first.
    """
    try:
        with h5py.File(path, locking=False) as file:
            data = _need(file, "data")
            _check_task(data, scene)
            numbered = [name for name in data if re.fullmatch(r"demo_\d+", name)]
            names = sorted(numbered, key=lambda name: int(name.removeprefix("demo_")))
            names = _successful(data, names, scene)
            count = demos or max(len(names) - validation_demos, 1)
            if count + validation_demos > len(names) or count > MAX_DEMOS:
                raise ViewshiftError(
                    f"it has {len(names)} demos that succeed, and `demos` and `validation_demos` "
                    f"ask for {count} and {validation_demos}, of at most {MAX_DEMOS} each"
                )
            chosen = names[:count] if split == "train" else names[-validation_demos:]
            return [_demo(data[name], scene) for name in progress(chosen, f"demos of {path}")]
    except (ViewshiftError, OSError, ValueError, ElementTree.ParseError) as error:
        raise ViewshiftError(f"{path}: {error}") from error


def _need(group: h5py.Group, key: str, attribute: bool = False) -> Any:
    holder = group.attrs if attribute else group
    if key not in holder:
        raise ViewshiftError(
            f'{group.name} lacks the {"attribute" if attribute else "key"} "{key}"'
        )
    value = holder[key]
    return value.decode() if isinstance(value, bytes) else value


def _check_task(data: h5py.Group, scene: Scene) -> None:
    """Go by the BDDL file's name or by the instruction: LIBERO has renamed its files over time."""
    titles = [PurePosixPath(_need(data, "bddl_file_name", attribute=True)).stem]
    problem = json.loads(data.attrs.get("problem_info", "{}"))
    titles.append("".join(problem.get("language_instruction", "")))
    task, known = scene.description.task, scene.description.bddl_instruction
    theirs, ours = (
        {re.sub("[^a-z]", "", title.lower()) for title in side}
        for side in (titles, (task.name, known))
    )
    if not theirs & ours:
        raise ViewshiftError(f"it holds demos of {titles[0]}, but `task` is {task.name}")


def _successful(data: h5py.Group, names: list[str], scene: Scene) -> list[str]:
    """Return the demos that bring the bowl onto the plate, on the table."""
    model, table_m, failed = scene.model, scene.description.task.arena.surface_m, []
    bodies = scene.description.goal.bodies
    bowl, plate = (1 + model.jnt_qposadr[model.body(name).jntadr[0]] for name in bodies)
    for name in names:
        states, _ = _trajectory(data[name], scene)
        x, y, z = (states[:, bowl : bowl + 3] - states[:, plate : plate + 3]).T
        above = (np.hypot(x, y) < CENTRED_M) & (z >= 0) & (z < _ABOVE_PLATE_M)
        if not (above & (states[:, plate + 2] > table_m - _FALLEN_M)).any():
            failed.append(name)
    if failed:
        print(
            f"Left out, as the bowl never reaches the plate: {', '.join(failed)}", file=sys.stderr
        )
    return [name for name in names if name not in failed]


def _trajectory(group: h5py.Group, scene: Scene) -> tuple[FloatArray, FloatArray]:
    """Return a demo's states and actions."""
    model = scene.model
    states, actions = (np.asarray(_need(group, key), float) for key in ("states", "actions"))
    steps, width = max(len(states), 2), 1 + model.nq + model.nv
    for key, values, shape in ("states", states, (steps, width)), ("actions", actions, (steps, 7)):
        if values.shape != shape:
            raise ViewshiftError(f"{group.name}/{key} has shape {values.shape}, not {shape}")
        if not np.isfinite(values).all():
            raise ViewshiftError(f"{group.name}/{key} has values that are not finite")
    return states, actions


def _demo(group: h5py.Group, scene: Scene) -> Demo:
    model, (states, actions) = scene.model, _trajectory(group, scene)
    world = ElementTree.fromstring(_need(group, "model_file", attribute=True))
    joints = [j.get("name") for j in world.iterfind(".//body/*") if j.tag.endswith("joint")]
    if strange := set(joints) ^ {model.joint(i).name for i in range(model.njnt)}:
        raise ViewshiftError(f"the model of {group.name} and the task's differ in joints {strange}")
    qpos, hand = states[:, 1 : 1 + model.nq], Hand(model)
    return Demo(
        start=qpos[0],
        # State t comes before action t, so the file does not say where the last action led.
        actions=actions[:-1],
        qpos=qpos,
        eef_position=np.array([hand.position(state) for state in qpos]),
        gripper_width=np.array([gripper_width_m(state) for state in qpos]),
        fixtures=np.array([_pose(world, name, group) for name in scene.description.fixture_bodies]),
    )


def _pose(world: ElementTree.Element, name: str, group: h5py.Group) -> FloatArray:
    body = world.find(f"worldbody/body[@name='{name}']")
    if body is None:
        raise ViewshiftError(f'the model of {group.name} lacks the body "{name}"')
    return np.array(f"{body.get('pos', '0 0 0')} {body.get('quat', '1 0 0 0')}".split(), float)
