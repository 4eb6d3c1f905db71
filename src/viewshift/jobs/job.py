"""A job: what it writes, and all that decides its result."""

import json
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

from viewshift.common.store import Json, checksum_of
from viewshift.jobs.code import fingerprint
from viewshift.jobs.shelf import Slot
from viewshift.jobs.sources import Sources


@dataclass(frozen=True, eq=False)
class Job:
    """One run of a script. Its `main` gets the outputs, inputs and settings by name.

    A name that starts with `_` is not passed on.
    """

    script: Path
    slot: Slot
    order: Path
    """Where the job finds its order."""
    inputs: dict[str, "Job | Sequence[Job]"]
    settings: Json
    untracked: Json = field(default_factory=dict)
    """Arguments that can't change the result, such as a server's address."""
    sources: Sources = field(default_factory=Sources)
    unique: bool = False
    """Whether another run may give a result that is not as good for this one's dependents.

    Records belong to the very weights that gave them. Any rendering of the same demos will do.
    """
    always: bool = False

    @property
    def rule(self) -> str:
        """Return the name of the job's rule and script."""
        return self.script.stem

    @property
    def path(self) -> Path:
        """Return the job's first output."""
        return self.slot.path

    @cached_property
    def needs(self) -> list["Job"]:
        """Return the jobs whose outputs this one reads."""
        groups = ([given] if isinstance(given, Job) else given for given in self.inputs.values())
        return [job for group in groups for job in group]

    @cached_property
    def recipe(self) -> Json:
        """Return all that decides the result, apart from other jobs' outputs."""
        text = json.dumps(self.settings, default=lambda model: model.model_dump(mode="json"))
        own = {"settings": json.loads(text), "sources": self.sources.state()}
        return own | fingerprint(self.script)

    @cached_property
    def key(self) -> str:
        """Return a checksum of the recipe, and of those of all jobs before this one."""
        return checksum_of([self.recipe, [job.key for job in self.needs]])

    def arguments(self) -> Json:
        """Return the arguments of `main` that the recipe does not hold."""
        inputs = {
            name: given.path if isinstance(given, Job) else [job.path for job in given]
            for name, given in self.inputs.items()
        }
        return {**self.slot.outputs, **inputs, **self.untracked}
