"""Which object of a scene each instruction of its suite asks for."""

from viewshift.tasks.catalogue import TaskId, list_tasks
from viewshift.tasks.description import Description
from viewshift.tasks.groceries import BASKET

TAUGHT_SUITES = "libero_spatial", "libero_object"
"""Those that the expert can do, and the built-in policies can learn."""
_OTHER_BOWL = 1, 6, 8, 9, 9, 3, 7, 9, 1, 7
"""For each task of libero_spatial, the task whose bowl stands where its own second one does."""


def named_bodies(description: Description) -> dict[TaskId, str]:
    """Return the body that each instruction names, for those that name one in this scene."""
    task = description.task
    if task.suite not in TAUGHT_SUITES:
        return {}
    if task.suite == "libero_spatial":
        other = TaskId(task.suite, _OTHER_BOWL[task.number])
        bodies = {task: "akita_black_bowl_1_main", other: "akita_black_bowl_2_main"}
    else:
        names = {each: each.name.partition("_and_place_it")[0] for each in list_tasks(task.suite)}
        bodies = {each: f"{n.removeprefix('pick_up_the_')}_1_main" for each, n in names.items()}
    return {each: body for each, body in bodies.items() if body in description.object_bodies}


def destination(description: Description) -> str:
    """Return the body that the named object is to be put on or in."""
    return BASKET if BASKET in description.object_bodies else description.goal.bodies[1]
