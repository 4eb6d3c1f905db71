"""What a policy is given of the environment."""

from collections.abc import Callable, Mapping
from functools import cache, partial
from typing import Any

import numpy as np

from viewshift.common.seeds import stream
from viewshift.env.environment import LiberoEnv
from viewshift.env.inputs import NEEDS
from viewshift.env.starts import Start
from viewshift.evaluate.settings import Withheld
from viewshift.geometry.camera import Camera
from viewshift.sim.simulator import Simulator
from viewshift.tasks.catalogue import TaskId, list_tasks
from viewshift.tasks.groceries import is_in_sight
from viewshift.tasks.naming import named_bodies

Sensors = Mapping[str, Callable[[], Any]]
"""How to read each input. An input that nobody asks for, such as a frame, is never computed."""


def sensors(env: LiberoEnv, believed: Camera, withheld: Withheld | None = None) -> Sensors:
    """Return each of `NEEDS`, for a policy that is told that the camera is at `believed`.

    A `withheld` image is black, and a withheld instruction is that of another task.
    """
    size = env.sensors.size

    def read(name: str) -> Any:
        return env.observe(name)[name]

    true: dict[str, Callable[[], Any]] = {name: partial(read, name) for name in NEEDS} | {
        "instruction": lambda: env.instruction,
        "camera_matrix": lambda: believed.matrix(size),
        "keypoint": lambda: believed.project(read("eef_position"), size),
    }
    if withheld == "object":
        return true | {"instruction": cache(partial(other_object, env.sim))}
    if withheld == "instruction":
        return true | {withheld: partial(other_instruction, env.task)}
    return true | {withheld: partial(np.zeros, (*size, 3), np.uint8)} if withheld else true


def other_object(sim: Simulator) -> str:
    """Return the instruction for another object in the scene, which the start picks at random."""
    task, places = sim.description.task, {}
    for each, body in named_bodies(sim.description).items():
        if each != task and is_in_sight(place := sim.objects.position(body)):
            places[each.instruction] = place
    start = Start(np.concatenate(list(places.values())))
    return str(stream("other object", start.id).choice(list(places)))


@cache
def other_instruction(task: TaskId) -> str:
    """Return the next instruction in the task's suite that differs from its own."""
    tasks = list_tasks(task.suite)
    following = (each.instruction for each in tasks[task.number :] + tasks)
    return next(words for words in following if words != task.instruction)
