"""The user's cache of compiled tasks. Environments with the same viewshift and MuJoCo share it."""

import hashlib
import subprocess
import sys
from contextlib import suppress
from functools import cache
from importlib.metadata import distributions
from pathlib import Path
from typing import NamedTuple

import mujoco
from filelock import FileLock
from platformdirs import user_cache_path

from viewshift.common.errors import ViewshiftError
from viewshift.common.formats import SOURCE
from viewshift.tasks.assets import missing_assets
from viewshift.tasks.catalogue import TaskId
from viewshift.tasks.scene import Scene
from viewshift.tasks.source import files_of

_COMPILER = "compiler", "description", "goal", "placement", "pruning", "rules", "source", "stock"


class Compiled(NamedTuple):
    """A task's MJCF file, and its physics."""

    source: Path
    physics: Scene


@cache
def _folder_name() -> str:
    """Return a name that changes with all that decides a compiled task."""
    here = Path(__file__).parent
    files = [here / "assets.tsv", *(here / f"{name}.py" for name in _COMPILER)]
    code = hashlib.sha256(b"".join(file.read_bytes() for file in files)).hexdigest()
    return f"mujoco-{mujoco.__version__}-{code[:12]}"


def compiled(task: TaskId, fixture_seed: int = 0, assets: bool = True) -> Compiled:
    """Return `task` from the cache, compiling it first if it is missing or damaged.

    With `assets`, so are its meshes and textures, which only drawing it needs.
    """
    folder = user_cache_path("viewshift") / "tasks" / _folder_name() / f"{task}-seed{fixture_seed}"
    source, physics = folder / "task.xml", folder / "physics.mjb"

    def whole() -> Compiled | None:
        with suppress(ViewshiftError):
            SOURCE.check(source)
            if not (assets and missing_assets(files_of(source))):
                return Compiled(source, Scene.load(physics))
        return None

    if found := whole():
        return found
    try:
        folder.mkdir(parents=True, exist_ok=True)
        with FileLock(folder / ".lock"):
            # Another process may have compiled it while this one waited.
            if found := whole():
                return found
            _compile(task, [fixture_seed, source, physics])
            return Compiled(source, Scene.load(physics))
    except OSError as error:
        raise ViewshiftError(
            f"can't write to {folder} ({error.strerror}). Set XDG_CACHE_HOME to another folder."
        ) from error


def _compile(task: TaskId, arguments: list[object]) -> None:
    if not any(distributions(name="hf-libero")):
        raise ViewshiftError(
            f"{task} is not compiled yet, and that needs LIBERO. Install viewshift's extra "
            f"`compile` here, or run `viewshift compile {task}` in an environment that has it, "
            f"with this viewshift and MuJoCo {mujoco.__version__}."
        )
    print(f"Compiling {task}, once.", file=sys.stderr)
    # A folder named `libero` in the working folder must not stand in for the installed one.
    start = (
        "import sys, runpy; sys.path[:] = filter(None, sys.path); "
        " runpy.run_module(sys.argv.pop(1), None, '__main__')"
    )
    command = [sys.executable, "-c", start, "viewshift.tasks.compiler", task, *arguments]
    quiet = {"stdin": subprocess.DEVNULL, "stdout": subprocess.DEVNULL}
    if subprocess.run(list(map(str, command)), **quiet).returncode:  # type: ignore[call-overload]
        raise ViewshiftError(f"{task} could not be compiled. The cause is above.")
