"""Start a study, or check that this machine can run one. Snakemake does the rest."""

import argparse
import sys
from importlib.metadata import version
from pathlib import Path

from viewshift.cli.doctor import doctor
from viewshift.cli.init import init
from viewshift.common.errors import ViewshiftError


def main() -> None:
    """Run the command line."""
    parser = argparse.ArgumentParser(prog="viewshift", description=__doc__)
    parser.add_argument("--version", action="version", version=version("viewshift"))
    commands = parser.add_subparsers(dest="command", required=True)
    starter = commands.add_parser("init", help="write a Snakefile and the presets into DIR")
    starter.add_argument("folder", type=Path, metavar="DIR")
    commands.add_parser("doctor", help="check OpenGL, the device, assets, models and LaTeX")
    arguments = parser.parse_args()
    try:
        init(arguments.folder) if arguments.command == "init" else doctor()
    except ViewshiftError as error:
        sys.exit(f"error: {error}")
