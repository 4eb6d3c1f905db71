"""Run jobs without Snakemake: in this process, and their rollouts also in a few others."""

import json
from collections.abc import Callable, Iterable
from concurrent.futures import Executor, Future, as_completed
from pathlib import Path

from viewshift.common.store import Json
from viewshift.jobs.job import Job
from viewshift.jobs.launch import carry_out
from viewshift.jobs.ledger import Ledger


class LocalRun:
    """Runs each job once at most. One to which `offer` gives further arguments goes to `pool`."""

    def __init__(self, ledger: Ledger, offer: Callable[[Job], Json], pool: Executor | None) -> None:
        self._ledger, self._offer, self._pool = ledger, offer, pool
        self._started: dict[Job, Future[None] | None] = {}

    def finish(self, jobs: Iterable[Job]) -> None:
        """Bring `jobs` up to date."""
        futures = []
        for job in jobs:
            if job not in self._started and not self._ledger.is_current(job):
                self._start(job)
            futures.append(self._started.get(job))
        for future in as_completed(filter(None, futures)):
            future.result()

    def _start(self, job: Job) -> None:
        self.finish(job.needs)
        self._ledger.order(job)
        if (offered := self._offer(job)) and self._pool:
            self._started[job] = self._pool.submit(_carry_out, job.order, offered)
        else:
            _carry_out(job.order, offered)
            self._started[job] = None


def _carry_out(order: Path, offered: Json) -> None:
    carry_out(json.loads(order.read_bytes()), offered)
