"""The user's cache of compiled tasks. Environments with the same viewshift and MuJoCo share it."""

import hashlib
import os
import subprocess
import sys
from collections.abc import Callable, Iterable
from contextlib import suppress
from functools import cache
from importlib.metadata import distributions
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple, TypeVar

import mujoco
from filelock import FileLock

from viewshift.common.errors import ViewshiftError
from viewshift.common.formats import SOURCE
from viewshift.tasks.assets import cache_folder, missing_assets
from viewshift.tasks.catalogue import TaskId
from viewshift.tasks.scene import Scene
from viewshift.tasks.source import files_of

T = TypeVar("T")
_COMPILER = "compiler", "description", "goal", "placement", "pruning", "rules", "source", "stock"


class Compiled(NamedTuple):
    """A task's MJCF file, and its physics."""

    source: Path
    physics: Scene


def code_checksum(files: Iterable[Path]) -> str:
    """Return a short name that changes with any of these files."""
    return hashlib.sha256(b"".join(file.read_bytes() for file in files)).hexdigest()[:12]


def made_once(folder: Path, read: Callable[[], T], write: Callable[[], None]) -> T:
    """Return what `read` does. If it refuses, one process at a time may `write` in `folder`."""
    with suppress(ViewshiftError):
        return read()
    try:
        folder.mkdir(parents=True, exist_ok=True)
        with FileLock(folder / ".lock"):
            # Another process may have written it while this one waited.
            with suppress(ViewshiftError):
                return read()
            write()
            return read()
    except OSError as error:
        raise ViewshiftError(
            f"can't write to {folder} ({error.strerror}). Set XDG_CACHE_HOME to another folder."
        ) from error


def compiled(task: TaskId, fixture_seed: int = 0) -> Compiled:
    """Return `task` from the cache, compiling it first if it is missing or damaged."""
    source, physics = _files(task, fixture_seed)

    def read() -> Compiled:
        SOURCE.check(source)
        return Compiled(source, Scene.load(physics))

    return made_once(source.parent, read, lambda: _compile(task, [fixture_seed, source, physics]))


def restore_assets(task: TaskId, source: Path) -> None:
    """Fetch any meshes and textures that are gone. The compiler has the packages for that."""
    if not missing_assets(files_of(source)):
        return
    with TemporaryDirectory() as scratch:
        _compile(task, [0, Path(scratch, "task.xml"), Path(scratch, "physics.mjb")])


def _files(task: TaskId, fixture_seed: int) -> tuple[Path, Path]:
    folder = cache_folder("tasks") / _folder_name() / f"{task}-seed{fixture_seed}"
    return folder / "task.xml", folder / "physics.mjb"


@cache
def _folder_name() -> str:
    """Return a name that changes with all that decides a compiled task."""
    here = Path(__file__).parent
    files = [here / "assets.tsv", *(here / f"{name}.py" for name in _COMPILER)]
    return f"mujoco-{mujoco.__version__}-{code_checksum(files)}"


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
    # With any other value, robosuite loads EGL or OSMesa, though it draws nothing here.
    variables = os.environ | {"MUJOCO_GL": "glx" if sys.platform == "linux" else ""}
    if subprocess.run(list(map(str, command)), env=variables, **quiet).returncode:  # type: ignore[call-overload]
        raise ViewshiftError(f"{task} could not be compiled. The cause is above.")
