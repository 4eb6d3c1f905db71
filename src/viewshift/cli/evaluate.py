"""`viewshift eval`: the pipeline's own jobs for one policy and one table, run from this process."""

import shlex
import shutil
import sys
import traceback
from argparse import Namespace
from collections.abc import Iterator
from concurrent.futures import BrokenExecutor, Executor, ProcessPoolExecutor
from contextlib import contextmanager
from pathlib import Path
from types import TracebackType
from typing import Any

from ruamel.yaml import YAML

from viewshift.cli import tally
from viewshift.cli.eval_config import eval_study
from viewshift.common.errors import ViewshiftError
from viewshift.common.store import Json, replacing
from viewshift.evaluate.records import read_episodes
from viewshift.jobs.job import Job
from viewshift.jobs.ledger import Ledger
from viewshift.jobs.local import LocalRun
from viewshift.report.comparison import Comparison
from viewshift.report.main_tables import main_table
from viewshift.study import arguments, targets
from viewshift.study.graph import Graph
from viewshift.study.home import commit

_INTERRUPTED = 130


def evaluate(options: Namespace) -> None:
    """Run what is left of the evaluation, and print its table."""
    study, config = eval_study(options)
    graph, [name] = Graph(study), study.build
    table, files = graph.job("write_table", table=name), targets.records(graph)
    rows, grid = study.tables[name].rows, study.tables[name].grid[0]
    row_of = {job: rows.index(file.settings["model"]) for file in files for job in file.needs}
    totals = [sum(_size(job) for job in row_of if row_of[job] == n) for n in range(len(rows))]
    alone, seen = totals[0] == 1, graph.results / "seen"
    try:
        ledger = Ledger(graph.results, True, lambda job: alone and job in row_of, commit())
    except OSError as error:
        raise ViewshiftError(f"--results: can't write to {graph.results}: {error}") from error

    def save_config() -> None:
        with replacing(graph.results / f"{name}.yaml") as scratch:
            YAML().dump(config, scratch)

    def offer(job: Job) -> Json:
        if job not in row_of:
            return {}
        model, task = rows[row_of[job]], job.settings["trial"].task
        watch = tally.Tally(row_of[job], f"{model}, {task}", arguments.names(study, grid))
        return {"watch": watch, "frames_to": seen / model if alone else None}

    counts, due = tally.open_tally(totals), set(ledger.insist(row_of))
    for job in row_of.keys() - due:
        for episode in read_episodes(job.path)[0]:
            offer(job)["watch"](episode)
    if kept := sum(map(_size, row_of.keys() - due)):
        print(f"{kept} of {sum(totals)} episodes are kept from an earlier run.", file=sys.stderr)
    for model in rows if alone else ():
        shutil.rmtree(seen / model, ignore_errors=True)
    targets.withdraw_old(graph, ledger, name)
    sys.excepthook = _from_the_users_frame
    films = targets.failures(graph) if options.films else []
    try:
        with _workers(1 if alone else options.jobs, counts) as pool:
            run = LocalRun(ledger, offer, pool)
            run.finish([*files, table])
            save_config()
            comparison = Comparison(table.settings["subject"], [file.path for file in files])
            print(f"\n{main_table(comparison).text()}\n", flush=True)
            run.finish(films)
    except KeyboardInterrupt:
        save_config()
        print("\nStopped. The same command goes on from the next episode.", file=sys.stderr)
        sys.exit(_INTERRUPTED)
    places = {"Episodes": files[0].path, "Table": table.path}
    places |= {"Films": films[0].slot.outputs["folder"]} if films else {}
    places |= {"Frames as given": seen / rows[0]} if alone and (seen / rows[0]).exists() else {}
    for title, path in places.items():
        print(f"{title}: {shlex.quote(str(path))}")


def _size(rollout: Job) -> int:
    return int(len(rollout.settings["poses"]) * rollout.settings["trial"].episodes)


@contextmanager
def _workers(count: int, counts: Any) -> Iterator[Executor | None]:
    if count == 1:
        yield None
        return
    with ProcessPoolExecutor(count, tally.SPAWN, tally.share, (counts,)) as pool:
        try:
            yield pool
        except BrokenExecutor:
            raise ViewshiftError("a worker was killed, perhaps for memory. Lower --jobs.") from None
        finally:
            # Each finished episode is on disk.
            for worker in tally.SPAWN.active_children():
                worker.terminate()


def _from_the_users_frame(
    kind: type[BaseException], error: BaseException, trace: TracebackType | None
) -> None:
    """Leave out the frames that lead up to our last call of the user's code."""
    if type(error.__cause__).__name__ == "_RemoteTraceback":
        # It happened in a worker, and our own frames only waited for that.
        print(str(error.__cause__).strip('"\n'), file=sys.stderr)
        return
    shown = trace
    while trace:
        caller, trace = trace.tb_frame, trace.tb_next
        is_ours = Path(caller.f_code.co_filename).name in ("external.py", "plugins.py")
        if trace and is_ours and caller.f_globals["__name__"].startswith("viewshift."):
            shown = trace
    traceback.print_exception(kind, error, shown)
