"""Run Snakemake in a fork of a process that has imported it, which halves a short run's time."""

import atexit
import multiprocessing
import os
import runpy
import subprocess
import sys
import tempfile
from pathlib import Path

CONTEXT = multiprocessing.get_context("forkserver")
CONTEXT.set_forkserver_preload(["snakemake.cli", "snakemake.report"])
ROOT = Path(__file__).parents[1]
ONLY_FOR_TESTS = {str(ROOT / name) for name in ("", "benchmarks", "paper", "tests")}


def run(command, cwd, env, timeout_s):
    """Return what `python -m …` would, with both its streams in `stdout`."""
    with tempfile.NamedTemporaryFile("r") as output:
        process = CONTEXT.Process(target=main, args=(command, cwd, env, output.name))
        process.start()
        process.join(timeout_s)
        if process.is_alive():
            process.kill()
            raise subprocess.TimeoutExpired(command, timeout_s)
        return subprocess.CompletedProcess(command, process.exitcode, output.read())


def main(command, cwd, env, output):
    os.chdir(cwd)
    os.environ.clear()
    os.environ.update(env)
    usual = [path for path in sys.path if path not in ONLY_FOR_TESTS]
    sys.path = [str(cwd), *env["PYTHONPATH"].split(os.pathsep), *usual]
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(os.open(output, os.O_WRONLY | os.O_APPEND), 1)
    os.dup2(1, 2)
    sys.argv = list(map(str, command[2:]))
    try:
        runpy.run_module(command[2], run_name="__main__", alter_sys=True)
    finally:
        # multiprocessing would skip these.
        atexit._run_exitfuncs()
