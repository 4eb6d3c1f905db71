"""What a script depends on: the modules that it imports, and the packages they use."""

import ast
import hashlib
from functools import cache
from importlib.metadata import version
from importlib.util import find_spec
from pathlib import Path

from viewshift.common.errors import ViewshiftError
from viewshift.common.plugins import module_of

SOURCE_ROOT = Path(__file__).parents[2]
Roots = tuple[tuple[Path, str], ...]
"""Folders to look for modules in, each with the prefix that their names must have."""
_OURS = ((SOURCE_ROOT, "viewshift."),)

PACKAGES = {
    "cv2": ["opencv-python"],
    "fast_simplification": ["fast-simplification"],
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
    "scipy": ["scipy"],
    "timm": ["timm"],
    "torch": ["torch"],
}
"""Distributions by import name: those whose version can change a result."""


@cache
def _parse(file: Path) -> tuple[str, frozenset[str]]:
    """Return a hash of a file's code, apart from comments and layout, and the names it imports.

    A relative import's name starts with its dots.
    """
    tree, names = ast.parse(file.read_bytes(), file), set()
    for node in ast.walk(tree):
        if isinstance(node, ast.Import):
            names |= {alias.name for alias in node.names}
        elif isinstance(node, ast.ImportFrom):
            prefix = "." * node.level + (f"{node.module}." if node.module else "")
            names |= {prefix + alias.name for alias in node.names}
        elif isinstance(node, (ast.Module, ast.ClassDef, ast.FunctionDef)):
            node.body = [statement for statement in node.body if not _is_docstring(statement)]
    return hashlib.sha256(ast.dump(tree).encode()).hexdigest(), frozenset(names)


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
        for name in sorted(_parse(file)[1]):
            if dots := len(name) - len(name.lstrip(".")):
                found = list(_files(file.parents[dots - 1], name[dots:]))
            else:
                folders = [folder for folder, prefix in roots if f"{name}.".startswith(prefix)]
                found = [module for folder in folders for module in _files(folder, name)]
            files += [module for module in dict.fromkeys(found) if module not in files]
    return files


@cache
def user_fingerprint(reference: str) -> dict[str, object]:
    """Return the fingerprint of a user's module, with the modules beside it or in its package."""
    beside, name = module_of(reference)
    is_file = reference.rpartition(":")[0].endswith(".py")
    package = name.split(".")[0]
    roots = [(beside, "")]
    # This finds an installed package without running it.
    if not is_file and (spec := find_spec(package)):
        places = spec.submodule_search_locations or [spec.origin or ""]
        roots += [(Path(place).parent, f"{package}.") for place in places]
    entries = next(filter(None, (_files(folder, name) for folder, _ in roots)), ())
    if not entries or name.split(".")[-1] not in (entries[-1].stem, entries[-1].parent.name):
        raise ViewshiftError(f"can't find {reference.rpartition(':')[0]}")
    try:
        return _fingerprint(imported_files(*entries, roots=(*roots, *_OURS)))
    except SyntaxError as error:
        raise ViewshiftError(f"{error.filename}, line {error.lineno}: {error.msg}") from error


@cache
def fingerprint(script: Path) -> dict[str, object]:
    """Return a hash of the code that `script` runs, and the versions of its packages."""
    return _fingerprint(imported_files(script))


def _fingerprint(files: list[Path]) -> dict[str, object]:
    parsed = [_parse(file) for file in files]
    code = hashlib.sha256("".join(sorted(digest for digest, _ in parsed)).encode())
    imported = {name.split(".")[0] for _, names in parsed for name in names}
    packages = {package for name in imported for package in PACKAGES.get(name, ())}
    return {"code": code.hexdigest()[:16], "packages": {name: _version(name) for name in packages}}


_version = cache(version)
