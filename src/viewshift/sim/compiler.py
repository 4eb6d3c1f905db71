"""Let LIBERO and robosuite build a task's scene, once."""

from pathlib import Path
from typing import Any
from xml.etree import ElementTree

import numpy as np

from viewshift.common.errors import ViewshiftError
from viewshift.sim.rim import CLUTTERED_GRASPS_M, RIM_GRASP_M
from viewshift.sim.scene import Description
from viewshift.sim.settings import OPEN_AND_WAIT, Task
from viewshift.sim.stock import StockTask

# Stored starts drop the objects from 7 cm.
_SETTLE_STEPS = 40


def compile_task(task: Task, assets: Path) -> tuple[ElementTree.Element, Description]:
    """Return the task's MJCF, with its fixtures in place, and its description."""
    stock = StockTask(task, assets)
    env = stock.make_env(hard_reset=False)
    bowl, plate = _goal(env.env, stock.name)
    stock.reset(env, stock.stored_starts[0])
    for _ in range(_SETTLE_STEPS):
        env.step(OPEN_AND_WAIT)
    model, data, problem = env.sim.model._model, env.sim.data._data, env.env

    mjcf = ElementTree.fromstring(problem.model.get_xml())
    fixtures = [fixture.root_body for fixture in problem.fixtures_dict.values()]
    for body in mjcf.iter("body"):
        if (name := body.get("name")) in fixtures:
            for key in ("pos", "quat"):
                body.set(key, " ".join(map(repr, getattr(model.body(name), key).tolist())))

    robot = env.robots[0]
    home = np.concatenate([robot.init_qpos, robot.gripper.init_qpos])
    data.qpos[: len(home)] = home
    objects = {name: item.root_body for name, item in problem.objects_dict.items()}
    description = Description(
        instruction=stock.instruction,
        bowl_body=objects.pop(bowl),
        plate_body=objects.pop(plate),
        clutter_bodies=(*objects.values(), *fixtures),
        rest_qpos={model.joint(i).name: data.joint(i).qpos.tolist() for i in range(model.njnt)},
        grasp_m=CLUTTERED_GRASPS_M.get(task.number, RIM_GRASP_M),
        fixture_bodies=tuple(fixtures),
        stored_starts=stock.stored_starts[:, 1 : 1 + model.nq].tolist(),
        titles=(stock.name, env.language_instruction),
    )
    return mjcf, description


def _goal(problem: Any, task: str) -> tuple[str, str]:
    """Return the two objects of a goal that sim/goal.py can score."""
    match goal := problem.parsed_problem["goal_state"]:
        case [["on", str(top), str(bottom)]] if {top, bottom} <= problem.objects_dict.keys():
            return top, bottom
    raise ViewshiftError(
        f"the goal of {task} is {goal}. Only one loose object on another can be scored."
    )
