"""Decide from the manifests alone which jobs must run."""

import json
import shutil
import uuid
from collections.abc import Callable, Iterable
from enum import Enum, auto
from itertools import islice
from pathlib import Path

from filelock import FileLock, Timeout

from viewshift.common.errors import ViewshiftError
from viewshift.jobs.code import installation
from viewshift.jobs.job import Job
from viewshift.jobs.shelf import Version

ORDERS = ".orders"


class Due(Enum):
    """Why a job has no version that is up to date."""

    ABSENT = auto()
    """No version has its key. Dependents that are up to date stay so."""
    REDO = auto()
    """It was asked for again, or an input was replaced. Its dependents are due too."""


class Ledger:
    """The state of a results folder. Unless it `acts`, as in a dry run, it changes nothing."""

    def __init__(
        self, results: Path, acts: bool, forced: Callable[[Job], bool], commit: str | None
    ) -> None:
        self._acts, self._forced, self._commit = acts, forced, commit
        self._states: dict[Job, Version | Due] = {}
        self._ordered: set[Job] = set()
        self.stamp = results / ".run"
        """A file that is newer than every output, once any job has an order."""
        self._lock = FileLock(
            results / ".lock", blocking=False, thread_local=False, is_singleton=True
        )
        if acts:
            self._open(results)

    def _open(self, results: Path) -> None:
        """Keep a second run out of the folder. This lock dies with its run."""
        try:
            self._lock.acquire()
        except Timeout as error:
            raise ViewshiftError(
                f"Another run is writing to {results}. Wait for it, or choose another `results`."
            ) from error
        if self._lock.lock_counter == 1:
            shutil.rmtree(results / ORDERS, ignore_errors=True)
        if not self.stamp.exists():
            self.stamp.touch()

    def is_current(self, job: Job) -> bool:
        """Return whether `job` is up to date, once any earlier version that fits is put back."""
        return isinstance(self._state(job), Version)

    def insist(self, jobs: Iterable[Job]) -> list[Job]:
        """Return those of `jobs` that are due. Their dependents become due as well."""
        due = [job for job in jobs if not self.is_current(job)]
        self._states |= dict.fromkeys(due, Due.REDO)
        return due

    def withdraw(self, jobs: Iterable[Job]) -> None:
        """Move aside the outputs of those of `jobs` that are out of date, asked for or not."""
        for job in jobs if self._acts else ():
            if not self.is_current(job):
                job.slot.clear()

    def withdraw_outlived(self, jobs: Iterable[Job]) -> None:
        """Like `withdraw`, but keep outputs whose first input is still the one that they show."""
        for job in jobs:
            now = self._state(job.needs[0])
            made_from = [old.job["inputs"][0] for old in islice(job.slot.versions(), 1) if old.job]
            if isinstance(now, Due) or made_from != [now.sha256]:
                self.withdraw([job])

    def order(self, job: Job) -> None:
        """Make room for the job's outputs, and write down what it is to do."""
        if not self._acts or job in self._ordered:
            return
        if not self._ordered:
            self.stamp.write_text(uuid.uuid4().hex)
        self._ordered.add(job)
        job.slot.clear()
        slot, sources = job.slot, job.sources
        order = {
            "script": job.script,
            "installation": installation(job.script),
            "commit": self._commit,
            "slot": [slot.results, slot.outputs, slot.task, slot.bulky],
            "sources": [sources.files, sources.code],
            "inputs": [(need.path, need.key, need.unique) for need in job.needs],
            "arguments": job.arguments(),
            "recipe": job.recipe,
            "key": job.key,
            "afresh": job.always or self._forced(job),
        }
        job.order.parent.mkdir(parents=True, exist_ok=True)
        job.order.write_text(json.dumps(order, default=str), encoding="utf-8")

    def _state(self, job: Job) -> Version | Due:
        if job not in self._states:
            self._states[job] = self._find(job)
        return self._states[job]

    def _find(self, job: Job) -> Version | Due:
        needs = {need: self._state(need) for need in job.needs}
        if job.always or self._forced(job) or Due.REDO in needs.values():
            return Due.REDO
        inputs = [state for need, state in needs.items() if need.unique]
        found = Due.ABSENT
        for version in job.slot.versions():
            if version.job.get("key") != job.key:
                continue
            pairs = zip(inputs, version.job["inputs"], strict=True)
            if version.is_fresh and all(
                isinstance(now, Due) or now.sha256 == then for now, then in pairs
            ):
                if self._acts:
                    job.slot.restore(version)
                return version
            found = Due.REDO
        return found
