"""Validate a merged config, and blame each fault on the file that set the key."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from pydantic import ValidationError
from ruamel.yaml import YAML
from ruamel.yaml.error import YAMLError

from viewshift.common.errors import ViewshiftError
from viewshift.common.settings import problem
from viewshift.study.config import Study
from viewshift.study.controls import with_controls
from viewshift.study.references import problems


def load_study(config: dict[str, Any], files: Sequence[Path]) -> Study:
    """Return the study that Snakemake merged from `files`, the weakest first."""
    contents = {file: _read(file) for file in files}
    try:
        study = Study.model_validate(config)
        found = problems(study)
    except ValidationError as error:
        found = [problem(details) for details in error.errors()]
    if found:
        lines = [
            ": ".join([_origin(p, config, contents), *[".".join(p)] * bool(p), text])
            for p, text in found
        ]
        raise ViewshiftError("\n".join(lines))
    return with_controls(study)


def _read(file: Path) -> Any:
    # Snakemake's own reader lets the later of two equal keys win in silence.
    try:
        return YAML(typ="safe").load(file)
    except YAMLError as error:
        mark = getattr(error, "problem_mark", None)
        where = f"{file}, line {mark.line + 1}" if mark else file
        cause = str(getattr(error, "problem", error)).split(" with value")[0]
        raise ViewshiftError(f"{where}: {cause}") from error


def _origin(path: tuple[str, ...], merged: Any, contents: dict[Path, Any]) -> str:
    """Return the strongest file that gives the deepest part of `path` that the config has."""
    trees = {str(file): content for file, content in contents.items()}
    for key in path:
        if not isinstance(merged, dict) or key not in merged:
            break
        merged = merged[key]
        trees = {file: t[key] for file, t in trees.items() if isinstance(t, dict) and key in t}
    agreeing = [f for f, t in trees.items() if isinstance(t, dict) or _alike(t, merged)]
    return agreeing[-1] if agreeing else "--config"


def _alike(first: Any, second: Any) -> bool:
    # The two YAML readers differ on whether 1e-4 is a number.
    try:
        return bool(first == second or repr(float(first)) == repr(float(second)))
    except (TypeError, ValueError):
        return False
