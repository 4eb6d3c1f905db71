"""Let LIBERO and robosuite build a task's scene, once."""

from pathlib import Path
from xml.etree import ElementTree

import numpy as np

from viewshift.sim.scene import Description
from viewshift.sim.settings import Task
from viewshift.sim.stock import OPEN_AND_WAIT, StockTask

# Stored starts drop the objects from 7 cm.
_SETTLE_STEPS = 40


def compile_task(task: Task, assets: Path) -> tuple[ElementTree.Element, Description]:
    """Return the task's MJCF, with its fixtures in place, and its description."""
    stock = StockTask(task, assets)
    env = stock.make_env(hard_reset=False)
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
    [(_, bowl, plate)] = problem.parsed_problem["goal_state"]
    objects = {name: item.root_body for name, item in problem.objects_dict.items()}
    description = Description(
        instruction=stock.instruction,
        bowl_body=objects.pop(bowl),
        plate_body=objects.pop(plate),
        clutter_bodies=(*objects.values(), *fixtures),
        rest_qpos={model.joint(i).name: data.joint(i).qpos.tolist() for i in range(model.njnt)},
    )
    return mjcf, description
