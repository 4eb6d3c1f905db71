"""Let LIBERO and robosuite build a task's scene: `python -m viewshift.tasks.compiler`.

It is a process of its own, since LIBERO prints, seeds NumPy's global generator and loads PyTorch.
"""

import sys
from pathlib import Path
from xml.etree import ElementTree

import numpy as np

from viewshift.common.errors import ViewshiftError
from viewshift.tasks.catalogue import TaskId
from viewshift.tasks.description import Description
from viewshift.tasks.download import verified_assets
from viewshift.tasks.pruning import physics_model
from viewshift.tasks.rules import read_burners, read_goal, read_placement
from viewshift.tasks.scene import Scene
from viewshift.tasks.settings import OPEN_AND_WAIT
from viewshift.tasks.source import load_source, save_source
from viewshift.tasks.stock import StockTask

# Stored starts drop the objects from 7 cm.
_SETTLE_STEPS = 40


def compile_task(task: TaskId, fixture_seed: int) -> tuple[ElementTree.Element, Description]:
    """Return the task's MJCF, with its fixtures where that seed puts them, and its description."""
    stock = StockTask(task)
    env = stock.make_env(hard_reset=False)
    model, data, problem = env.sim.model._model, env.sim.data._data, env.env
    placement = read_placement(problem)
    stock.reset(env, stock.stored_starts[0], fixture_seed)
    for _ in range(_SETTLE_STEPS):
        env.step(OPEN_AND_WAIT)

    mjcf = ElementTree.fromstring(problem.model.get_xml())
    fixtures = [fixture.root_body for fixture in problem.fixtures_dict.values()]
    for body in mjcf.iter("body"):
        if (name := body.get("name")) in fixtures:
            for key in ("pos", "quat"):
                body.set(key, " ".join(map(repr, getattr(model.body(name), key).tolist())))

    robot = env.robots[0]
    home = np.concatenate([robot.init_qpos, robot.gripper.init_qpos])
    data.qpos[: len(home)] = home
    description = Description(
        task=task,
        goal=read_goal(problem),
        object_bodies=tuple(item.root_body for item in problem.objects_dict.values()),
        fixture_bodies=tuple(fixtures),
        burners=read_burners(problem),
        rest_qpos={model.joint(i).name: data.joint(i).qpos.tolist() for i in range(model.njnt)},
        placement=placement,
        stored_starts=stock.stored_starts[:, 1 : 1 + model.nq].tolist(),
        bddl_instruction=env.language_instruction,
    )
    return mjcf, description


def main(task: str, fixture_seed: str, source: str, physics: str) -> None:
    """Write the task's source, and then its physics model."""
    verified_assets()
    save_source(Path(source), *compile_task(TaskId.parse(task), int(fixture_seed)), {})
    spec, description = load_source(Path(source))
    Scene(physics_model(spec), description).save(Path(physics), {})


if __name__ == "__main__":
    try:
        main(*sys.argv[1:])
    except ViewshiftError as error:
        sys.exit(f"error: {error}")
