# How a rule starts its script, and what it asks of the machine.

import json
import shlex
import sys
from functools import partial

import psutil
from filelock import FileLock, Timeout
from pydantic_core import to_jsonable_python
from snakemake.utils import available_cpu_count
from snakemake_interface_executor_plugins.settings import DeploymentMethod

from viewshift.study.code import SOURCE_ROOT, fingerprint
from viewshift.study.home import PROJECT, commit

ENVIRONMENT = str(PROJECT / "envs" / "viewshift.yaml")
RESULTS_LOCK = FileLock(f"{OUT}/.lock", blocking=False, thread_local=False)
SCRIPT = "printf '%s\\n' {params.recipe:q} {params.context:q} | {params.python} 2>&1 | tee {log:q}"


def job(name, settings=lambda wildcards: {}, **untracked):
    """Return the `params` with which SCRIPT runs scripts/{name}.py.

    `recipe` is one key-sorted string of settings, code hash and package versions, so the job
    reruns exactly when one of them changes. Snakemake does not compare params that are computed
    from `output`, which keeps paths, the commit and `untracked` settings from causing reruns.
    The script gets each named input and output, except those whose names start with `_`.
    """
    script = PROJECT / "workflow" / "scripts" / f"{name}.py"

    def recipe(wildcards):
        content = {"settings": to_jsonable_python(settings(wildcards)), **fingerprint(script)}
        return json.dumps(content, sort_keys=True)

    def context(wildcards, input, output):
        extra = {
            key: value(wildcards) if callable(value) else value for key, value in untracked.items()
        }
        named = {**dict(input.items()), **dict(output.items()), **extra}
        files = {key: value for key, value in named.items() if not key.startswith("_")}
        stored = [path for path in input if path.endswith(".csv")]
        stored += [input[key] for key in input.keys() if f"_{key}_manifest" in input.keys()]
        return json.dumps({"files": files, "inputs": stored, "commit": commit()}, default=str)

    def python(wildcards, output):
        if DeploymentMethod.CONDA in workflow.deployment_settings.deployment_method:
            return shlex.join(["env", f"PYTHONPATH={SOURCE_ROOT}", "python", str(script)])
        return shlex.join([sys.executable, str(script)])

    return {"recipe": recipe, "context": context, "python": python}


def fit_this_machine():
    """Run no more jobs at once than the machine has cores and memory for."""
    limits = workflow.global_resources
    if workflow.resource_settings.cores:
        limits["_cores"] = min(workflow.resource_settings.cores, available_cpu_count())
    if "mem_mb" not in limits.keys():
        limits["mem_mb"] = psutil.virtual_memory().total // 10**6


def lock_results():
    """Keep a second run out of the results folder. This lock dies with its run."""
    try:
        RESULTS_LOCK.acquire()
    except Timeout:
        sys.exit(f"Another run is writing to {OUT}. Wait for it, or choose another `results`.")


def growing(amount):
    """Return a request for memory or time, a number or a function, that grows with each retry."""
    return lambda wildcards, attempt: attempt * (amount(wildcards) if callable(amount) else amount)


def rollout_minutes(wildcards):
    own = wildcards.model in STUDY.external and STUDY.external[wildcards.model].resources.runtime
    return own or demands.rollout_minutes(STUDY, wildcards.model, wildcards.grid, wildcards.cell)


def callers():
    """Return a resource for each of the user's policies, of which its jobs take one."""
    resources = {}
    for index, (name, policy) in enumerate(STUDY.external.items()):
        key = f"callers{index}_{name.replace('-', '_')}"
        workflow.global_resources[key] = policy.max_jobs
        resources[key] = partial(lambda wildcards, name: int(wildcards.model == name), name=name)
    return resources


if not (workflow.non_local_exec or workflow.remote_exec):
    fit_this_machine()
