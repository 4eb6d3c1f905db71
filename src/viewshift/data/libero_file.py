"""Read demos from one of LIBERO's HDF5 files, or from one of OpenVLA's `no_noops` copies.

Only states, actions and the model are read. The file's observations are a step late, and its
frames are from one camera.
"""

import json
import re
import sys
from pathlib import Path, PurePosixPath
from typing import Any, Literal
from xml.etree import ElementTree

import h5py
import numpy as np

from viewshift.common.arrays import FloatArray
from viewshift.common.errors import ViewshiftError
from viewshift.common.progress import progress
from viewshift.data.demos import Demo
from viewshift.data.settings import MAX_DEMOS, Split
from viewshift.env.starts import libero_start
from viewshift.sim.hand import Hand, gripper_width_m
from viewshift.sim.simulator import Simulator
from viewshift.tasks.catalogue import list_tasks
from viewshift.tasks.placement import Resets
from viewshift.tasks.scene import Scene
from viewshift.tasks.settings import OPEN_AND_WAIT

_FALLEN_M, _WAIT_STEPS, _OPENVLA_SEED = 0.05, 10, 0


def read_libero_demos(
    path: Path,
    scene: Scene,
    split: Split | Literal["all"],
    demos: int | None,
    validation_demos: int,
    named: bool = False,
) -> list[Demo]:
    """Return the file's last `validation_demos`, or else its first `demos`: by default the rest.

    `all` holds none out. Demos that never succeed are left out first. A file that does not say its
    task is read only if the user has `named` that.
    """
    try:
        with h5py.File(path, locking=False) as file:
            data, held_out = _need(file, "data"), 0 if split == "all" else validation_demos
            reader = _Reader(data, scene, named)
            names = list(filter(reader.succeeds, progress(reader.names, f"checking {path}")))
            if failed := [name for name in reader.names if name not in names]:
                print(
                    f"Left out, as they never reach the goal: {', '.join(failed)}", file=sys.stderr
                )
            count = demos or max(len(names) - held_out, 1)
            if count + held_out > len(names) or count > MAX_DEMOS:
                raise ViewshiftError(
                    f"it has {len(names)} demos that succeed in {scene.description.task}, "
                    f"and `demos` and `validation_demos` ask for {count} and {held_out}, "
                    f"of at most {MAX_DEMOS} each"
                )
            chosen = names[-held_out:] if split == "validation" else names[:count]
            return [reader.demo(name) for name in progress(chosen, f"demos of {path}")]
    except (ViewshiftError, OSError, ValueError, ElementTree.ParseError) as error:
        raise ViewshiftError(f"{path}: {error}") from error


class _Reader:
    """The demos in a file's `data`."""

    def __init__(self, data: h5py.Group, scene: Scene, named: bool) -> None:
        self._data, self._scene, self._sim = data, scene, Simulator(scene)
        numbers = sorted(
            int(name[5:]) for name in data if re.fullmatch(r"demo_(0|[1-9]\d{0,4})", name)
        )
        self.names = [f"demo_{number}" for number in numbers]
        self._regenerated = not (data.attrs or any(data[name].attrs for name in self.names))
        self._fixtures: dict[str, Any] = {}
        if not self._regenerated:
            _check_task(data, scene)
            return
        _check_file_name(Path(data.file.filename), scene, named)
        # OpenVLA's script seeds LIBERO once, and resets it for each demo, kept or not.
        assert scene.description.placement
        resets = Resets(scene.description.placement, _OPENVLA_SEED)
        for number in range(max(numbers, default=0) + 1):
            self._fixtures[f"demo_{number}"] = libero_start(self._sim, resets).fixtures

    def succeeds(self, name: str) -> bool:
        """Return whether a demo meets the goal, in a state or just after its last action."""
        sim, (qpos, qvel, actions) = self._sim, self._trajectory(name)
        fixtures = self._fixtures_of(name)
        sim.reset(qpos[-1], fixtures)
        sim.set_state(0, qpos[-1], qvel[-1])
        for action in [actions[-1], *[actions[-1] * np.eye(7)[6]] * _WAIT_STEPS]:
            if self._at_goal():
                return True
            sim.step(action)
        return any(sim.reset(state, fixtures) or self._at_goal() for state in qpos[::-1])  # type: ignore[func-returns-value]

    def demo(self, name: str) -> Demo:
        """Return a demo."""
        sim, (qpos, qvel, actions) = self._sim, self._trajectory(name)
        fixtures, hand = self._fixtures_of(name), Hand(self._scene.model)
        if self._regenerated:
            # OpenVLA's script stores the first state as it was before the usual wait.
            sim.reset(sim.rest_qpos, fixtures, "reset")
            sim.set_state(0, qpos[0], qvel[0])
            for _ in range(_WAIT_STEPS):
                sim.step(OPEN_AND_WAIT)
            qpos[0], qvel[0] = sim.qpos, sim.data.qvel
        return Demo(
            start=qpos[0],
            # State t comes before action t, so the file does not say where the last action led.
            actions=actions[:-1],
            qpos=qpos,
            eef_position=np.array([hand.position(state) for state in qpos]),
            gripper_width=np.array([gripper_width_m(state) for state in qpos]),
            fixtures=fixtures,
            qvel=qvel,
            last=actions[-1],
        )

    def _at_goal(self) -> bool:
        """LIBERO also counts a bowl on a plate that has fallen to the floor. We don't."""
        sim, goal = self._sim, self._scene.description.goal
        lowest_m = self._scene.description.task.arena.surface_m - _FALLEN_M
        fallen = (sim.objects.position(body)[2] < lowest_m for body in goal.bodies)
        return all(goal.check(sim.objects)) and not any(fallen)

    def _trajectory(self, name: str) -> tuple[FloatArray, FloatArray, FloatArray]:
        """Return a demo's qpos, qvel and actions."""
        model, group = self._scene.model, self._data[name]
        states, actions = (np.array(_need(group, key), float) for key in ("states", "actions"))
        steps, width = max(len(states), 2), 1 + model.nq + model.nv
        for key, values, shape in (
            ("states", states, (steps, width)),
            ("actions", actions, (steps, 7)),
        ):
            if values.shape != shape:
                raise ViewshiftError(
                    f"{group.name}/{key} has shape {values.shape}, "
                    f"and in {self._scene.description.task} it would have {shape}"
                )
            if not np.isfinite(values).all():
                raise ViewshiftError(f"{group.name}/{key} has values that are not finite")
        return states[:, 1 : 1 + model.nq], states[:, 1 + model.nq :], actions

    def _fixtures_of(self, name: str) -> Any:
        if name not in self._fixtures:
            self._fixtures[name] = _stored_fixtures(self._data[name], self._scene)
        return self._fixtures[name]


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
        for side in (titles, (task.name, task.instruction, known))
    )
    if not theirs & ours:
        raise ViewshiftError(f"it holds demos of {titles[0]}, but the task is {task.name}")


def _check_file_name(path: Path, scene: Scene, named: bool) -> None:
    """Refuse a file with no attributes if no task is named, or the file has another's name."""
    task = scene.description.task
    likely = [each for each in list_tasks() if path.stem == f"{each.name}_demo"]
    if not named:
        raise ViewshiftError(
            "it does not say its task, as OpenVLA's no_noops files don't. "
            f"Name it in the data set, as in `tasks: {(likely or [task])[0]}`"
        )
    if likely and task not in likely:
        raise ViewshiftError(f"its name is that of {likely[0]}, but the task is {task}")


def _stored_fixtures(group: h5py.Group, scene: Scene) -> FloatArray:
    model, world = scene.model, ElementTree.fromstring(_need(group, "model_file", attribute=True))
    joints = [j.get("name") for j in world.iterfind(".//body/*") if j.tag.endswith("joint")]
    if strange := set(joints) ^ {model.joint(i).name for i in range(model.njnt)}:
        raise ViewshiftError(f"the model of {group.name} and the task's differ in joints {strange}")
    poses = [_pose(world, name, group) for name in scene.description.fixture_bodies]
    return np.array(poses).reshape(-1, 7)


def _pose(world: ElementTree.Element, name: str, group: h5py.Group) -> FloatArray:
    body = world.find(f"worldbody/body[@name='{name}']")
    if body is None:
        raise ViewshiftError(f'the model of {group.name} lacks the body "{name}"')
    return np.array(f"{body.get('pos', '0 0 0')} {body.get('quat', '1 0 0 0')}".split(), float)
