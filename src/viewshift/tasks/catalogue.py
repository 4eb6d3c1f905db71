"""The names of LIBERO's tasks."""

import csv
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

from pydantic_core import core_schema

from viewshift.common.errors import BadValue
from viewshift.common.settings import flattened, unknown
from viewshift.geometry.arena import ARENAS, Arena

STEP_LIMITS = {
    "libero_spatial": 220,
    "libero_object": 280,
    "libero_goal": 300,
    "libero_10": 520,
    "libero_90": 400,
}
"""Each suite, with the control steps that openpi's and OpenVLA's evaluations allow an episode."""
STORED_STARTS = 50
"""How many start states LIBERO stores for each task."""

_SCENE = re.compile(r"^[a-z_]+_scene\d+_")
_AROUND_THE_PLACE = re.compile("^pick_up_the_black_bowl_|_and_place_it_on_the_plate$")


@cache
def _rows(suite: str) -> list[dict[str, str]]:
    if suite not in STEP_LIMITS:
        raise BadValue(unknown("suite", suite, STEP_LIMITS))
    with Path(__file__).with_name("catalogue.tsv").open(encoding="utf-8") as file:
        return [row for row in csv.DictReader(file, delimiter="\t") if row["suite"] == suite]


@dataclass(frozen=True)
class TaskId:
    """One of LIBERO's tasks, written as in `libero_goal/3`. Numbers are LIBERO's, from 0."""

    suite: str
    number: int

    def __post_init__(self) -> None:
        count = len(_rows(self.suite))
        if not 0 <= self.number < count:
            raise BadValue(
                f'unknown task "{self}". Those of {self.suite} run from 0 to {count - 1}.'
            )

    def __str__(self) -> str:
        return f"{self.suite}/{self.number}"

    @classmethod
    def parse(cls, given: "TaskId | str | int", suite: str | None = None) -> "TaskId":
        """Return the task written `SUITE/NUMBER`, or `SUITE/NAME`.

        The name is LIBERO's, or the instruction. With `suite`, a number or a name will do alone.
        """
        own, _, name = str(given).strip().lower().rpartition("/")
        if not own and (not suite or name in STEP_LIMITS):
            example = f"{name if name in STEP_LIMITS else 'libero_goal'}/3"
            raise BadValue(f'write a task with its suite and number, as "{example}", not "{given}"')
        suite, name = own.strip() or suite or "", "_".join(name.split())
        return cls(suite, int(name) if re.fullmatch(r"-?\d+", name) else _number(suite, name))

    @property
    def name(self) -> str:
        """Return LIBERO's name for the task, which is that of its BDDL file."""
        return _rows(self.suite)[self.number]["name"]

    @property
    def instruction(self) -> str:
        """Return the words that evaluations give a policy."""
        return _SCENE.sub("", self.name.lower()).replace("_", " ")

    @property
    def room(self) -> str:
        """Return `tabletop`, `kitchen`, `study`, `living_room` or `floor`."""
        return _rows(self.suite)[self.number]["room"]

    @property
    def bddl_checksum(self) -> str:
        """Return the start of the SHA-256 of the BDDL file's words, joined by single spaces."""
        return _rows(self.suite)[self.number]["bddl"]

    @property
    def arena(self) -> Arena:
        """Return the measures of the task's room."""
        return ARENAS[self.room]

    @classmethod
    def __get_pydantic_core_schema__(cls, *_: Any) -> core_schema.CoreSchema:
        """In a config, a task with no suite is of `libero_spatial`."""
        return core_schema.no_info_plain_validator_function(
            lambda given: cls.parse(given, "libero_spatial"),
            serialization=core_schema.to_string_ser_schema(when_used="always"),
        )


def _number(suite: str, name: str) -> int:
    full = [row["name"].lower() for row in _rows(suite)]
    spoken = [_SCENE.sub("", each) for each in full]
    places = [_AROUND_THE_PLACE.sub("", each) for each in full]
    for names in full, spoken, places:
        if len(numbers := [n for n, each in enumerate(names) if each == name]) == 1:
            return numbers[0]
        if numbers:
            raise BadValue(f'{suite} has several tasks "{name}". Give a number from {numbers}.')
    short = suite == "libero_spatial" and "bowl" not in name
    raise BadValue(unknown("task", name, places if short else spoken))


def list_tasks(*names: TaskId | str | int | Sequence[TaskId | str]) -> list[TaskId]:
    """Return the tasks of these suites and single tasks, or all 130, each once, in LIBERO's order.

    For example, `list_tasks("libero_goal", "libero_10/3")` has eleven tasks.
    """
    found: set[TaskId] = set()
    for name in flattened(names) or STEP_LIMITS:
        suite = str(name).strip().lower()
        if suite == "all":
            found |= set(list_tasks())
        elif "/" not in suite and suite.startswith("libero"):
            found |= {TaskId(suite, number) for number in range(len(_rows(suite)))}
        else:
            found.add(TaskId.parse(name, "libero_spatial"))
    return in_order(found)


def in_order(tasks: Iterable[TaskId]) -> list[TaskId]:
    """Return `tasks` in the order of the usual table."""
    return sorted(tasks, key=lambda task: (list(STEP_LIMITS).index(task.suite), task.number))
