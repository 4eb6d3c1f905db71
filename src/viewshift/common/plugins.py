"""The user's classes and functions, which the config names as `file.py:name` or `module:name`."""

import importlib
import importlib.util
import re
import sys
import traceback
from collections.abc import Iterator
from contextlib import chdir, contextmanager
from functools import cache
from pathlib import Path
from types import ModuleType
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


class _Folder:
    """A folder of the user's code. Its modules may have the same names as another folder's."""

    visible: "_Folder | None" = None

    def __init__(self, path: Path) -> None:
        self._path = path
        self._modules: dict[str, ModuleType] = {}
        self._known: set[str] = set()

    def show(self) -> None:
        """Make imports find this folder's modules, and no other folder's."""
        if _Folder.visible is self:
            return
        if _Folder.visible:
            _Folder.visible._hide()
        sys.path.insert(0, str(self._path))
        self._known = set(sys.modules)
        sys.modules.update(self._modules)
        _Folder.visible = self

    def _hide(self) -> None:
        new = [name for name in sys.modules if name not in self._known]
        own = {name for name in new if self._holds(name, sys.modules[name])}
        self._modules = {name: sys.modules.pop(name) for name in new if name.split(".")[0] in own}
        sys.path[:] = [entry for entry in sys.path if entry != str(self._path)]

    def _holds(self, name: str, module: object) -> bool:
        fields = getattr(module, "__dict__", {})
        places = [fields.get("__file__"), *(fields.get("__path__") or [])] * ("." not in name)
        return any(Path(place).parent == self._path for place in places if place)


_folder = cache(_Folder)


class Plugin:
    """What a reference names. The user's code runs within `with plugin.running()`."""

    def __init__(self, reference: str, folder: Path, module_name: str) -> None:
        self._reference, self._folder, self._cwd = reference, _folder(folder), Path.cwd()
        place, _, name = reference.rpartition(":")
        with self.running():
            module = (
                _import_file(folder / f"{module_name}.py")
                if place.endswith(".py")
                else importlib.import_module(module_name)
            )
        if not hasattr(module, name):
            public = [known for known in vars(module) if not known.startswith("_")]
            raise ViewshiftError(f"{module.__file__}: {unknown('name', name, public)}")
        self._value = getattr(module, name)

    def __call__(self, *arguments: Any, **options: Any) -> Any:
        with self.running():
            return self._value(*arguments, **options)

    @contextmanager
    def running(self) -> Iterator[None]:
        """Give the code its own imports and working folder. Its errors keep their traceback."""
        self._folder.show()
        with chdir(self._cwd):
            try:
                yield
            except SystemExit as stop:
                where = traceback.extract_tb(stop.__traceback__)[-1]
                raise ViewshiftError(
                    f"{self._reference} called sys.exit({stop.code!r}) "
                    f"in {where.filename}, line {where.lineno}"
                ) from stop
            finally:
                self._cwd = Path.cwd()


def _import_file(file: Path) -> ModuleType:
    """Import `file`, even if it has the name of a module that is loaded, such as `random`."""
    name = file.stem.replace(".", "_")
    while (loaded := sys.modules.get(name)) and getattr(loaded, "__file__", None) != str(file):
        name += "_"
    if loaded:
        return loaded
    spec = importlib.util.spec_from_file_location(name, file)
    assert spec and spec.loader
    sys.modules[name] = module = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    return module


_plugin = cache(Plugin)


def load(reference: str) -> Plugin:
    """Import what `reference` names, once."""
    return _plugin(reference, *module_of(reference))
