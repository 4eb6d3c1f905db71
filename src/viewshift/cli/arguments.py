"""Catch slips on Snakemake's command line that it would answer with a traceback.

`profiles/default` calls this, since Snakemake reads those options before any Snakefile.
"""

import itertools
import re
import sys
from pathlib import Path

_FILES = "--configfile", "--configfiles"
_SETTINGS = "--config", "-C"
_OUTPUT = re.compile(r".*\.(csv|h5|html|mjb|npz|onnx|pdf|png|safetensors|tex|webm|xml)")


def check(arguments: list[str]) -> None:
    """Exit if a target stands where Snakemake would take it for a config file or a setting."""
    option = None
    for word in itertools.takewhile(lambda word: word != "--", arguments):
        if word.startswith("-"):
            option = word
        elif option in _FILES and word.endswith((".yaml", ".yml")) and not Path(word).exists():
            sys.exit(f"error: the config file {word} does not exist")
        elif option in _FILES and _is_target(word) or option in _SETTINGS and "=" not in word:
            sys.exit(
                f"error: Snakemake takes {word} for one more value of {option}. "
                f"If it is a target, put `--` before it: {option} … -- {word}"
            )


def _is_target(word: str) -> bool:
    return bool(_OUTPUT.fullmatch(word)) or not Path(word).exists() or Path(word).is_dir()
