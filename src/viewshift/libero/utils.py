"""Where LIBERO's files are, and which task a BDDL file stands for."""

import hashlib
import os
from importlib.util import find_spec
from pathlib import Path

from viewshift.libero.offer import NotOffered, refuser
from viewshift.tasks.assets import asset_folder, cache_folder
from viewshift.tasks.catalogue import TaskId, list_tasks

__getattr__ = refuser(__name__)
_FOLDERS = {"benchmark_root": "", "bddl_files": "bddl_files", "init_states": "init_files"}


def get_libero_path(query_key: str) -> str:
    """Return one of LIBERO's folders.

    Without LIBERO installed, `bddl_files` is a folder that does not exist, and only serves to
    name tasks.
    """
    if query_key == "assets":
        return str(asset_folder())
    if query_key not in _FOLDERS:
        raise NotOffered(f'the path "{query_key}"', f"It has assets, {', '.join(_FOLDERS)}.")
    spec = find_spec("libero")
    for place in spec.submodule_search_locations or () if spec else ():
        if Path(place, "libero", "bddl_files").is_dir():
            return str(Path(place, "libero", _FOLDERS[query_key]))
    if query_key != "bddl_files":
        advice = "Install viewshift's extra `compile`, or call a suite's get_task_init_states."
        raise NotOffered(f'the path "{query_key}" without LIBERO\'s files', advice)
    return str(cache_folder("bddl_files"))


def bddl_checksum(file: Path) -> str:
    """Return a checksum of a BDDL file's words."""
    return hashlib.sha256(b" ".join(file.read_bytes().split())).hexdigest()[:12]


def task_of(bddl_file: str | os.PathLike[str]) -> TaskId:
    """Return the task of a BDDL file. One that exists is known by its content."""
    file = Path(bddl_file)
    named = [task for task in list_tasks() if f"{task.name}.bddl" == file.name]
    found = [task for task in named if task.suite == file.parent.name]
    if file.is_file():
        checksum = bddl_checksum(file)
        found = [task for task in [*found, *named, *list_tasks()] if task.bddl_checksum == checksum]
    if not found:
        raise NotOffered(f"the task in {file}", "It has LIBERO's own 130, unchanged.")
    return found[0]
