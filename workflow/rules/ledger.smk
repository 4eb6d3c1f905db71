# How the ledger's verdicts reach Snakemake, whose own memory must decide nothing.
#
# Every job has a stamp among its inputs. For a job that is due, the stamp is newer than any
# output. For one that is up to date, it and all other inputs are `ancient`, and inputs that are
# gone are left out. Should Snakemake run such a job all the same, `update` keeps it from deleting
# the outputs, and the job finds no order and does nothing.

import os
import time
from functools import cache
from tempfile import TemporaryDirectory

from snakemake.settings.enums import RerunTrigger

from viewshift.common.store import manifest_path
from viewshift.jobs.ledger import Ledger
from viewshift.study.home import commit

# Snakemake says this of every `update` output of a failed job.
logger.addFilter(lambda record: not str(record.msg).startswith(f"Cannot restore {GRAPH.results}/"))


def acts():
    """Return whether jobs are going to run. This is known only once all rules are read."""
    return workflow.executor_plugin is not None and not (workflow.dryrun or workflow.touch)


@cache
def ledger():
    asked = workflow.dag_settings
    names = {*map(str, asked.forcerun), *(map(str, asked.targets) if asked.forcetargets else ())}
    files = set(map(os.path.abspath, names))

    def forced(job):
        # A module's rules may have a prefix.
        by_rule = any(f"_{name}".endswith(f"_{job.rule}") for name in names)
        by_file = files and files & set(map(os.path.abspath, job.slot.outputs.values()))
        return bool(asked.forceall or by_rule or by_file)

    if workflow.touch:
        logger.warning("--touch marks none of viewshift's outputs as up to date.")
    if acts():
        # Snakemake would do this only after planning, during which the ledger moves files.
        workflow.iocache.deactivate()
    return Ledger(GRAPH.results, acts(), forced, commit() if acts() else None)


@cache
def future_stamp():
    """Return a folder that lasts as long as this run, and in it a stamp for a dry run."""
    folder = TemporaryDirectory()
    stamp = Path(folder.name, "settings-code-or-inputs")
    stamp.touch()
    os.utime(stamp, (time.time() + 1e8,) * 2)
    return folder, str(stamp)


def standing(jobs):
    """Return the outputs of `jobs`. A dry run leaves out those that a real run would put back."""
    kept = [job for job in jobs if not ledger().is_current(job) or job.path.exists()]
    return [str(job.path) for job in kept]


def shows_finished_jobs():
    """Return whether Snakemake needs the whole graph: for a report, or to compare sets of inputs."""
    return not workflow.executor_plugin or RerunTrigger.INPUT in workflow.rerun_triggers


def inputs_of(job):
    own_stamp = [str(ledger().stamp)] * ledger().stamp.exists()
    if ledger().is_current(job):
        needs = filter(ledger().is_current, job.needs) if shows_finished_jobs() else []
        return ancient(standing(needs) + own_stamp)
    ledger().order(job)
    return standing(job.needs) + (own_stamp if acts() or workflow.touch else [future_stamp()[1]])


def planned(find):
    """Return an input function. Had it raised, Snakemake might take an old output as it is."""

    def inputs(wildcards):
        try:
            # A cluster's job has its order already.
            return find(dict(wildcards.items())) if workflow.is_main_process else []
        except (ViewshiftError, OSError) as error:
            sys.exit(f"error: {error}")

    return inputs


def reads(rule):
    """Return the inputs of a rule. `viewshift.study.graph` lists them."""

    def find(wildcards):
        if "table" in wildcards:
            targets.withdraw_old(GRAPH, ledger(), wildcards["table"])
        return inputs_of(GRAPH.job(rule, **wildcards))

    return planned(find)


def built(*finders):
    """Return the inputs of a rule that only gathers jobs."""
    return planned(lambda _: standing(job for find in finders for job in find(GRAPH)))


def recordings(graph):
    """Return those of the built tables' recordings that are due. A deleted one is."""
    return ledger().insist(job for records in targets.records(graph) for job in records.needs)


def writes(rule, category=None, **labels):
    """Return the outputs of a rule. With a `category`, its pages and PNGs go into `--report`."""
    outputs = GRAPH.outputs(rule)
    outputs["_manifest"] = str(manifest_path(Path(next(iter(outputs.values())))))
    for name, path in outputs.items():
        if category and path.endswith((".html", ".png")):
            part = {"part": name.split("_")[1].replace("tex", "main")} if "table" in labels else {}
            path = report(path, category=category, labels=labels | part)
        outputs[name] = update(directory(path) if name == "folder" else path)
    return outputs
