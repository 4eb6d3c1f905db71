"""LIBERO's suites, under its own names."""

from pathlib import Path
from typing import NamedTuple

import numpy as np

from viewshift.common.arrays import FloatArray
from viewshift.libero.offer import NotOffered, Part, refuser
from viewshift.libero.utils import get_libero_path
from viewshift.tasks.cache import compiled
from viewshift.tasks.catalogue import STEP_LIMITS, list_tasks

__getattr__ = refuser(__name__)


class Task(NamedTuple):
    """LIBERO's record of a task."""

    name: str
    language: str
    problem: str
    problem_folder: str
    bddl_file: str
    init_states_file: str


class Benchmark(Part):
    """A suite."""

    _path = "Benchmark"
    name: str

    def __init__(self, task_order_index: int = 0) -> None:
        if task_order_index:
            raise NotOffered(f"task_order_index={task_order_index}", "Its tasks are in order 0.")
        self._ids = list_tasks(self.name)
        self.tasks = [
            Task(
                t.name, t.instruction, "Libero", t.suite, f"{t.name}.bddl", f"{t.name}.pruned_init"
            )
            for t in self._ids
        ]
        self.n_tasks = len(self.tasks)

    def get_num_tasks(self) -> int:
        return self.n_tasks

    def get_task(self, i: int) -> Task:
        return self.tasks[i]

    def get_task_names(self) -> list[str]:
        return [task.name for task in self.tasks]

    def get_task_bddl_files(self) -> list[str]:
        return [task.bddl_file for task in self.tasks]

    def get_task_bddl_file_path(self, i: int) -> str:
        return str(Path(get_libero_path("bddl_files"), self.name, self.tasks[i].bddl_file))

    def get_task_demonstration(self, i: int) -> str:
        return f"{self.name}/{self.tasks[i].name}_demo.hdf5"

    def get_task_init_states(self, i: int) -> FloatArray:
        """Return the 50 stored starts, each as time, qpos and qvel."""
        scene = compiled(self._ids[i]).physics
        return np.pad(scene.description.stored_starts, [(0, 0), (1, scene.model.nv)])


_SUITES: dict[str, type[Benchmark]] = {
    suite: type(suite.upper(), (Benchmark,), {"name": suite, "__module__": __name__})
    for suite in STEP_LIMITS
}
# Pickle finds a class by its name in the module.
globals().update({kind.__name__: kind for kind in _SUITES.values()})


def get_benchmark_dict() -> dict[str, type[Benchmark]]:
    """Return each suite's class by its name."""
    return _SUITES


def get_benchmark(benchmark_name: str) -> type[Benchmark]:
    """Return a suite's class."""
    if benchmark_name.lower() not in _SUITES:
        raise NotOffered(f'the suite "{benchmark_name}"', f"It has {', '.join(_SUITES)}.")
    return _SUITES[benchmark_name.lower()]
