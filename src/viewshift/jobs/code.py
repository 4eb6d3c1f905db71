"""What a script depends on: the modules that it imports, and the packages they use."""

import ast
import hashlib
from functools import cache
from importlib.metadata import version
from importlib.util import find_spec
from pathlib import Path

from viewshift.common.errors import ViewshiftError
from viewshift.common.plugins import module_of
from viewshift.common.store import checksum_of

SOURCE_ROOT = Path(__file__).parents[2]
Roots = tuple[tuple[Path, str], ...]
"""Folders to look for modules in, each with the prefix that their names must have."""
_OURS = ((SOURCE_ROOT, "viewshift."),)
_OUR_FOLDERS = (
    SOURCE_ROOT / "viewshift",
    SOURCE_ROOT.parent / "workflow",
    SOURCE_ROOT.parent / "paper",
)

PLUMBING = (
    "common.arrays",
    "common.errors",
    "common.formats",
    "common.gpus",
    "common.plugins",
    "common.progress",
    "common.settings",
    "common.store",
    "data.hdf5",
    "evaluate.journal",
    "tasks.assets",
    "tasks.cache",
    "tasks.download",
)
"""Modules that fetch, lock, store or report, and so can't change a number."""
_PLUMBING_FILES = {SOURCE_ROOT / "viewshift" / f"{m.replace('.', '/')}.py" for m in PLUMBING}

_SAY = {"BadValue": 0, "print": 0, "progress": 1, "ValueError": 0, "ViewshiftError": 0}
"""What only tells the user something, and how many of its arguments count all the same."""

PACKAGES = {
    "av": ["av"],
    "cv2": ["opencv-python"],
    "libero": ["hf-libero", "robosuite"],
    "matplotlib": ["matplotlib"],
    "mujoco": ["mujoco"],
    "numba": ["numba"],
    "numpy": ["numpy"],
    "onnxruntime": ["onnxruntime"],
    "onnxscript": ["onnxscript"],
    "open_clip": ["open-clip-torch"],
    "PIL": ["pillow"],
    "pandas": ["pandas"],
    "pyarrow": ["pyarrow"],
    "pylatexenc": ["pylatexenc"],
    "scipy": ["scipy"],
    "timm": ["timm"],
    "torch": ["torch"],
}
"""Distributions by import name: those whose version can change a result."""


@cache
def _parse(file: Path, content: bytes) -> tuple[str, frozenset[str]]:
    """Return a hash of what a file computes, and the names that it imports.

    Comments, docstrings and layout don't count. In our own code, neither do the words of messages
    and of progress reports. A relative import's name starts with its dots.
    """
    tree, names = ast.parse(content, file), set()
    ours = any(map(file.is_relative_to, _OUR_FOLDERS))
    for node in ast.walk(tree):
        if isinstance(node, ast.Import):
            names |= {alias.name for alias in node.names}
        elif isinstance(node, ast.ImportFrom):
            prefix = "." * node.level + (f"{node.module}." if node.module else "")
            names |= {prefix + alias.name for alias in node.names}
        elif isinstance(node, (ast.Module, ast.ClassDef, ast.FunctionDef)):
            node.body = [statement for statement in node.body if not _is_docstring(statement)]
        elif ours and isinstance(node, ast.Call) and (name := getattr(node.func, "id", "")) in _SAY:
            node.args, node.keywords = node.args[: _SAY[name]], []
    # Unlike a dump of the tree, its source is the same in each version of Python.
    return hashlib.sha256(ast.unparse(tree).encode()).hexdigest(), frozenset(names)


def _read(file: Path) -> tuple[str, frozenset[str]]:
    return _parse(file, file.read_bytes())


def _is_docstring(statement: ast.stmt) -> bool:
    return isinstance(statement, ast.Expr) and isinstance(statement.value, ast.Constant)


@cache
def _files(folder: Path, name: str) -> tuple[Path, ...]:
    """Return what importing the dotted `name` from `folder` runs: each package, then the module."""
    files = []
    for part in name.split("."):
        folder /= part
        files += [
            f for f in (folder.with_name(f"{part}.py"), folder / "__init__.py") if f.is_file()
        ]
    return tuple(files)


def imported_files(*entries: Path, roots: Roots = _OURS) -> list[Path]:
    """Return `entries` and every module under `roots` that they import, directly or not."""
    files = list(entries)
    for file in files:
        for name in sorted(_read(file)[1]):
            if dots := len(name) - len(name.lstrip(".")):
                found = list(_files(file.parents[dots - 1], name[dots:]))
            else:
                folders = [folder for folder, prefix in roots if f"{name}.".startswith(prefix)]
                found = [module for folder in folders for module in _files(folder, name)]
            files += [module for module in dict.fromkeys(found) if module not in files]
    return files


def user_files(reference: str) -> list[Path]:
    """Return a user's module, and those beside it or in its package that it imports."""
    beside, name = module_of(reference)
    module, package = reference.rpartition(":")[0], name.split(".")[0]
    roots = [(beside, "")]
    if module.endswith(".py"):
        entries = tuple(filter(Path.is_file, [beside / f"{name}.py"]))
    else:
        # This finds an installed package without running it.
        if spec := find_spec(package):
            places = spec.submodule_search_locations or [spec.origin or ""]
            roots += [(Path(place).parent, f"{package}.") for place in places]
        entries = next(filter(None, (_files(folder, name) for folder, _ in roots)), ())
        if entries and name.split(".")[-1] not in (entries[-1].stem, entries[-1].parent.name):
            entries = ()
    if not entries:
        raise ViewshiftError(f"can't find {module}")
    try:
        return imported_files(*entries, roots=(*roots, *_OURS))
    except SyntaxError as error:
        raise ViewshiftError(f"{error.filename}, line {error.lineno}: {error.msg}") from error


def user_fingerprint(reference: str) -> dict[str, object]:
    """Return a hash of the user's code that `reference` runs, and the versions of its packages."""
    return _fingerprint(user_files(reference))


@cache
def fingerprint(script: Path) -> dict[str, object]:
    """Return a hash of the code that `script` runs, and the versions of its packages."""
    return _fingerprint(imported_files(script, roots=(*_OURS, (script.parent, ""))))


@cache
def installation(script: Path) -> str:
    """Return a checksum of `script` and all our modules. It is far quicker than a fingerprint."""
    files = [script, *sorted((SOURCE_ROOT / "viewshift").rglob("*.py"))]
    return hashlib.sha256(b"".join(file.read_bytes() for file in files)).hexdigest()


def _fingerprint(files: list[Path]) -> dict[str, object]:
    parsed = {file: _read(file) for file in files if file not in _PLUMBING_FILES}
    code = checksum_of(sorted((file.name, digest) for file, (digest, _) in parsed.items()))
    imported = {name.split(".")[0] for _, names in parsed.values() for name in names}
    packages = {package for name in imported for package in PACKAGES.get(name, ())}
    return {"code": code[:16], "packages": {name: _version(name) for name in packages}}


_version = cache(version)
