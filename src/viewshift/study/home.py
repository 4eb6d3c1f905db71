"""Where the workflow, the presets and the profiles are: in a checkout, or bundled in the wheel."""

import subprocess
from functools import cache
from pathlib import Path

_PACKAGE = Path(__file__).parents[1]
_BUNDLE = _PACKAGE / "bundle"

PROJECT = _BUNDLE if _BUNDLE.is_dir() else _PACKAGE.parents[1]
SNAKEFILE = str(PROJECT / "workflow" / "Snakefile")


@cache
def commit() -> str | None:
    """Return the commit that this code comes from, or None if git did not know it."""
    if PROJECT == _BUNDLE:
        return (_BUNDLE / "commit.txt").read_text() or None
    # Without --git-dir, an unpacked archive would take the commit of any repository around it.
    command = "git --git-dir=.git describe --always --dirty --abbrev=40 --exclude '*'"
    git = subprocess.run(command, shell=True, cwd=PROJECT, capture_output=True, text=True)
    return git.stdout.strip() or None
