"""The user's classes and functions, which the config names as `file.py:name` or `module:name`."""

import importlib
import re
import sys
from functools import cache
from pathlib import Path
from typing import Annotated, Any

from pydantic import AfterValidator, JsonValue

from viewshift.common.errors import ViewshiftError
from viewshift.common.settings import unknown


def _well_formed(reference: str) -> str:
    if not re.fullmatch(r"(.+\.py|\w+(\.\w+)*):\w+", reference):
        raise ValueError(f'write "file.py:name" or "package.module:name", not "{reference}"')
    return reference


def _numbers(value: Any) -> Any:
    """Undo a quirk of Snakemake's YAML reader, which takes 1e-4 for text."""
    if isinstance(value, dict):
        return {key: _numbers(item) for key, item in value.items()}
    if isinstance(value, list):
        return [_numbers(item) for item in value]
    is_number = isinstance(value, str) and re.fullmatch(r"[-+]?\d+(\.\d*)?[eE][-+]?\d+", value)
    return float(value) if is_number else value


Reference = Annotated[str, AfterValidator(_well_formed)]
Options = Annotated[dict[str, JsonValue], AfterValidator(_numbers)]
"""Keyword arguments for what a reference names."""


def module_of(reference: str) -> tuple[Path, str]:
    """Return the folder to search before `sys.path`, and the module's name."""
    module = reference.rpartition(":")[0]
    if not module.endswith(".py"):
        return Path.cwd(), module
    file = Path(module).expanduser().absolute()
    return file.parent, file.stem


@cache
def load(reference: str) -> Any:
    """Import and return what `reference` names. An error in the user's code keeps its traceback."""
    (folder, module_name), name = module_of(reference), reference.rpartition(":")[2]
    sys.path.insert(0, str(folder))
    module = importlib.import_module(module_name)
    if not hasattr(module, name):
        public = [known for known in vars(module) if not known.startswith("_")]
        raise ViewshiftError(f"{module.__file__}: {unknown('name', name, public)}")
    return getattr(module, name)
