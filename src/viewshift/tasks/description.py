"""What a task is, beyond its MuJoCo model."""

from viewshift.common.settings import Settings
from viewshift.tasks.catalogue import TaskId
from viewshift.tasks.goal import Goal, JointPast
from viewshift.tasks.placement import Placement


class Description(Settings):
    """All that the compiler learns from LIBERO."""

    task: TaskId
    goal: Goal
    object_bodies: tuple[str, ...]
    fixture_bodies: tuple[str, ...]
    """The furniture that LIBERO places in the model, so that no qpos says where it is."""
    burners: dict[str, JointPast]
    """Each site that shows only while a stove is on."""
    rest_qpos: dict[str, tuple[float, ...]]
    """By joint: the arm at home, and the objects of LIBERO's first stored start, settled."""
    placement: Placement | None
    """None in a scene whose clutter is removed."""
    stored_starts: tuple[tuple[float, ...], ...]
    """LIBERO's own, as qpos of the full scene."""
    bddl_instruction: str
    """The words in the task's BDDL file, by which a demo file may name it."""

    def without_clutter(self) -> "Description":
        """Return the description of a scene that has only the goal's objects."""
        gone: dict[str, object] = {
            "fixture_bodies": (),
            "burners": {},
            "placement": None,
            "stored_starts": (),
        }
        return self.model_copy(update=gone | {"object_bodies": tuple(self.goal.bodies)})
