"""The user's files and code on which a job depends."""

import os
from collections.abc import Iterable, Iterator
from pathlib import Path

from pydantic import JsonValue

from viewshift.data.settings import Augmentation
from viewshift.evaluate.settings import External
from viewshift.jobs.sources import Sources


def of_policy(policy: External, results: Path) -> Sources:
    """Return the sources of a user's policy."""
    files = _option_files("options", policy, results)
    files |= {"checkpoint": policy.checkpoint} if policy.checkpoint else {}
    return Sources(files, {"class": policy.class_} if policy.class_ else {})


def of_augmentations(augmentations: Iterable[Augmentation], results: Path) -> Sources:
    """Return the sources of those augmentations that have a function."""
    files: dict[str, Path] = {}
    code = {}
    for index, augmentation in enumerate(augmentations):
        if augmentation.function:
            files |= _option_files(f"{index}.options", augmentation, results)
            code[f"{index}.function"] = augmentation.function
    return Sources(files, code)


def _option_files(prefix: str, entry: Augmentation | External, results: Path) -> dict[str, Path]:
    """Return the files and folders that options name, apart from those that hold the results."""
    options = {key: value for key, value in entry.options.items() if key not in entry.unwatched}
    paths = {key: os.path.expanduser(text) for key, text in _texts(prefix, options)}  # noqa: PTH111
    # Unlike pathlib, os.path takes any text, however long.
    found = {key: Path(path) for key, path in paths.items() if os.path.exists(path)}  # noqa: PTH110
    return {k: p for k, p in found.items() if not results.resolve().is_relative_to(p.resolve())}


def _texts(key: str, value: JsonValue) -> Iterator[tuple[str, str]]:
    if isinstance(value, str):
        yield key, value
    elif isinstance(value, (dict, list)):
        for name, item in value.items() if isinstance(value, dict) else enumerate(value):
            yield from _texts(f"{key}.{name}", item)
