"""Start a study, check this machine, or compile tasks. Snakemake runs a study."""

import argparse
import sys
from importlib.metadata import version
from importlib.util import find_spec
from pathlib import Path

from viewshift.common.errors import ViewshiftError


def main() -> None:
    """Run the command line."""
    parser = argparse.ArgumentParser(prog="viewshift", description=__doc__)
    parser.add_argument("--version", action="version", version=version("viewshift"))
    commands = parser.add_subparsers(dest="command", required=True)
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
        sys.exit(f"error: {error}")


def _run(arguments: argparse.Namespace) -> None:
    if arguments.command == "compile":
        from viewshift.cli.compile import compile_tasks

        return compile_tasks(arguments.tasks)
    if not all(map(find_spec, ["snakemake", "timm", "onnxruntime"])):
        raise ViewshiftError(
            "a study needs the whole pipeline, and this environment has only viewshift's core. "
            'In the checkout, with Python 3.11 to 3.13: pip install ".[study]"'
        )
    from viewshift.cli.doctor import doctor
    from viewshift.cli.init import init

    return init(arguments.folder) if arguments.command == "init" else doctor()
