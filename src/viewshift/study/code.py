"""What a script depends on: the viewshift modules that it imports, and the packages they use."""

import ast
import hashlib
from functools import cache
from importlib.metadata import version
from pathlib import Path

SOURCE_ROOT = Path(__file__).parents[2]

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
    "pandas": ["pandas"],
    "scipy": ["scipy"],
    "timm": ["timm"],
    "torch": ["torch"],
}
"""Distributions by import name: those whose version can change a result."""


@cache
def _parse(file: Path) -> tuple[str, frozenset[str]]:
    """Return a hash of a file's code, apart from comments and layout, and the names it imports."""
    tree, names = ast.parse(file.read_bytes()), set()
    for node in ast.walk(tree):
        if isinstance(node, ast.Import):
            names |= {alias.name for alias in node.names}
        elif isinstance(node, ast.ImportFrom):
            names |= {f"{node.module}", *(f"{node.module}.{alias.name}" for alias in node.names)}
        elif isinstance(node, (ast.Module, ast.ClassDef, ast.FunctionDef)):
            node.body = [statement for statement in node.body if not _is_docstring(statement)]
    return hashlib.sha256(ast.dump(tree).encode()).hexdigest(), frozenset(names)


def _is_docstring(statement: ast.stmt) -> bool:
    return isinstance(statement, ast.Expr) and isinstance(statement.value, ast.Constant)


def imported_files(script: Path) -> list[Path]:
    """Return `script` and every viewshift module that it imports, directly or not."""
    files = [script]
    for file in files:
        for name in sorted(_parse(file)[1]):
            module = SOURCE_ROOT.joinpath(*name.split(".")).with_suffix(".py")
            if name.startswith("viewshift.") and module not in files and module.is_file():
                files.append(module)
    return files


@cache
def fingerprint(script: Path) -> dict[str, object]:
    """Return a hash of the code that `script` runs, and the versions of its packages."""
    parsed = [_parse(file) for file in imported_files(script)]
    code = hashlib.sha256("".join(sorted(digest for digest, _ in parsed)).encode())
    imported = {name.split(".")[0] for _, names in parsed for name in names}
    packages = {package for name in imported for package in PACKAGES.get(name, ())}
    return {"code": code.hexdigest()[:16], "packages": {name: _version(name) for name in packages}}


_version = cache(version)
