"""Evaluate a policy, start a study, check this machine, or compile tasks."""

import argparse
import sys
from importlib.metadata import version
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from viewshift.common.errors import ViewshiftError


def main() -> None:
    """Run the command line."""
    parser = argparse.ArgumentParser(prog="viewshift", description=__doc__)
    parser.add_argument("--version", action="version", version=version("viewshift"))
    commands = parser.add_subparsers(dest="command", required=True)
    _eval_options(commands.add_parser("eval", help="score your policy, and print its table"))
    starter = commands.add_parser("init", help="write a Snakefile and the presets into DIR")
    starter.add_argument("folder", type=Path, metavar="DIR")
    commands.add_parser("doctor", help="check OpenGL, the device, assets, models and LaTeX")
    compiler = commands.add_parser("compile", help="compile tasks now, and not at their first use")
    compiler.add_argument(
        "tasks", nargs="*", metavar="TASK", help="suites or tasks; by default all"
    )
    try:
        _run(parser.parse_args())
    except ViewshiftError as error:
        sys.exit("\n".join([f"error: {error}", *getattr(error, "__notes__", [])]))


def _eval_options(parser: argparse.ArgumentParser) -> None:
    add, cameras = parser.add_argument, parser.add_mutually_exclusive_group().add_argument
    many: dict[str, Any] = {"action": "append", "default": [], "metavar": "KEY=VALUE"}
    add("policy", metavar="POLICY", help="file.py:Class, package.module:Class or ws://HOST:PORT")
    add("--tasks", nargs="+", metavar="TASK", help="suites or tasks; by default libero_spatial/0")
    cameras("--grid", default="stored", help="a preset's grid, or a file of poses")
    cameras(
        "--camera", **many, type=_moves, help="one camera, as in theta_deg=15,phi_deg=90, or stock"
    )
    add("--episodes", type=int, metavar="N", help="for each task and camera")
    add("--checkpoint", metavar="PATH", help="given to a class, and watched for changes")
    add("--option", **many, help="a further argument of a class")
    add("--version", metavar="TEXT", help="names the model behind a server")
    add("--protocol", choices=["openpi", "vla-eval"], help="a server's; by default openpi")
    add("--resolution", nargs="+", metavar="PIXELS", help="a side, or height and width; 256")
    add("--controls", action="store_true", help="also run with each input withheld in turn")
    add("--films", type=int, default=0, metavar="N", help="film up to N failures as MP4")
    add("--jobs", type=_positive, default=1, metavar="N", help="run N tasks at once")
    add("--name", help="the policy's name in files and tables")
    add("--results", default="results/eval", metavar="DIR", help="by default results/eval")
    add("--set", **many, help="any key of the config, as in rollout.max_steps=100")


def _positive(text: str) -> int:
    if not text.isdecimal() or not int(text):
        raise argparse.ArgumentTypeError(f'"{text}" is not a whole number from 1 up')
    return int(text)


def _moves(text: str) -> str:
    if text.endswith(","):
        raise ViewshiftError(f'--camera: "{text}" ends in a comma. Put no space between its moves.')
    return text


def _require(extra: str, what: str, *modules: str) -> None:
    if sys.version_info < (3, 11) or not all(map(find_spec, modules)):
        raise ViewshiftError(
            f"{what} needs more than this environment has of viewshift. "
            f'In the checkout, with Python 3.11 to 3.13: pip install ".[{extra}]"'
        )


def _run(arguments: argparse.Namespace) -> None:
    if arguments.command == "compile":
        from viewshift.cli.compile import compile_tasks

        return compile_tasks(arguments.tasks)
    if arguments.command == "eval":
        _require("eval", "`viewshift eval`", "av", "libero", "pandas", "pylatexenc", "websockets")
        from viewshift.cli.evaluate import evaluate

        return evaluate(arguments)
    _require("study", "a study", "snakemake", "timm", "onnxruntime")
    from viewshift.cli.doctor import doctor
    from viewshift.cli.init import init

    return init(arguments.folder) if arguments.command == "init" else doctor()
