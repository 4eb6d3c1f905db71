"""Settings of the task and of its assets."""

from typing import Annotated, Any

import numpy as np
from pydantic import BeforeValidator, Field, model_validator

from viewshift.common.settings import Settings, UserPath
from viewshift.tasks.catalogue import TaskId, list_tasks

OPEN_AND_WAIT = np.array([0, 0, 0, 0, 0, 0, -1.0])
"""The action with which evaluations let a scene settle."""


class Assets(Settings):
    """Where LIBERO's meshes and textures come from."""

    folder: UserPath | None = None


def _listed(given: Any) -> list[TaskId]:
    names = given if isinstance(given, (list, tuple)) else str(given).split(",")
    return list_tasks(*names) if names and given is not None else []


Tasks = Annotated[tuple[TaskId, ...], BeforeValidator(_listed)]
"""Tasks, for which whole suites may stand."""


class Task(Settings):
    """A LIBERO task, and the seed under which LIBERO places its fixtures."""

    suite: str = "libero_spatial"
    number: int = 0
    fixture_seed: Annotated[int, Field(ge=0, lt=2**32)] = 0

    @model_validator(mode="before")
    @classmethod
    def _by_number(cls, given: Any) -> Any:
        given = given if isinstance(given, dict) else {"number": given}
        task = TaskId.parse(given.get("number", 0), str(given.get("suite", "libero_spatial")))
        return given | {"suite": task.suite, "number": task.number}

    @property
    def id(self) -> TaskId:
        """Return the task alone."""
        return TaskId(self.suite, self.number)
