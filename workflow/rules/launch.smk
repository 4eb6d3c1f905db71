# How a rule starts its script, and what it asks of the machine.

import shlex
import sys
from functools import partial

import psutil
from snakemake.utils import available_cpu_count
from snakemake_interface_executor_plugins.settings import DeploymentMethod

from viewshift.jobs.code import SOURCE_ROOT

ENVIRONMENT = str(PROJECT / "envs" / "viewshift.yaml")
SCRIPT = "{params.launch} </dev/null 2>&1 | tee {log:q}"


def launcher(rule):
    """Return the command that carries out a job's order, and so runs scripts/{rule}.py."""

    # Snakemake does not compare params that are computed from `output`.
    def command(wildcards, output):
        python = [sys.executable]
        if DeploymentMethod.CONDA in workflow.deployment_settings.deployment_method:
            python = ["env", f"PYTHONPATH={SOURCE_ROOT}", "python"]
        order = paths.order(GRAPH.results, rule, dict(wildcards.items()))
        return shlex.join([*python, "-Pm", "viewshift.jobs.launch", str(order)])

    return command


def fit_this_machine():
    """Run no more jobs at once than the machine has cores and memory for."""
    limits = workflow.global_resources
    if workflow.resource_settings.cores:
        limits["_cores"] = min(workflow.resource_settings.cores, available_cpu_count())
    if "mem_mb" not in limits.keys():
        limits["mem_mb"] = psutil.virtual_memory().total // 10**6


def growing(amount):
    """Return a request for memory or time, a number or a function, that grows with each retry."""
    return lambda wildcards, attempt: attempt * (amount(wildcards) if callable(amount) else amount)


def callers():
    """Return a resource for each of the user's policies, of which its jobs take one."""
    resources = {}
    for index, (name, policy) in enumerate(STUDY.external.items()):
        if STUDY.original(name) != name:
            continue
        key = f"callers{index}_{name.replace('-', '_')}"
        workflow.global_resources[key] = policy.max_jobs
        resources[key] = partial(lambda w, name: int(STUDY.original(w.model) == name), name=name)
    return resources


if not (workflow.non_local_exec or workflow.remote_exec):
    fit_this_machine()
