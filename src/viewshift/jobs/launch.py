"""Carry out one order of the ledger: `python -m viewshift.jobs.launch ORDER`."""

import faulthandler
import gc
import inspect
import json
import platform
import runpy
import sys
from collections.abc import Iterable
from contextlib import suppress
from importlib.util import cache_from_source
from pathlib import Path

from pydantic import validate_call

from viewshift.common.errors import ViewshiftError
from viewshift.common.store import (
    Format,
    Json,
    checksum_of,
    content_of,
    lineage,
    manifest_path,
    read_manifest,
    sha256,
    write_json,
)
from viewshift.jobs.code import SOURCE_ROOT, fingerprint, installation, user_files
from viewshift.jobs.shelf import Slot, Version
from viewshift.jobs.sources import Imports, Sources

_SHOWN = ".csv", ".html", ".pdf", ".png", ".tex", ".webm"
"""Outputs for people. No job may ever read one, so the ledger itself checks their checksums."""


def carry_out(order: Json, offered: Json | None = None) -> None:
    """Make the order's outputs, and note in their manifest which job they are of.

    The script gets those of the `offered` arguments that it asks for.
    """
    results, outputs, task, bulky = order["slot"]
    slot = Slot(Path(results), {name: Path(path) for name, path in outputs.items()}, task, bulky)
    manifests = [_ordered_input(Path(path), key) for path, key, _ in order["inputs"]]
    provenance = order["recipe"] | {"inputs": list(map(content_of, manifests))}
    basis = checksum_of(provenance)
    if not order["afresh"] and (kept := _reuse(slot, basis)):
        imports = kept.job["imports"]
    else:
        provenance |= {
            "commit": order["commit"],
            "python": platform.python_version(),
            "machine": platform.machine(),
        }
        slot.clear()
        imports = _run(order, slot, provenance, manifests, offered or {})
        if not manifest_path(slot.path).exists():
            Format(slot.path.suffix[1:], 1).seal(slot.path, {}, provenance)
    inputs = zip(manifests, order["inputs"], strict=True)
    job = {
        "key": order["key"],
        "basis": basis,
        "task": task,
        "imports": imports,
        "inputs": [manifest["sha256"] for manifest, (*_, unique) in inputs if unique],
        "shown": {p.name: sha256(p) for p in slot.outputs.values() if p.suffix in _SHOWN},
    }
    write_json(manifest_path(slot.path), read_manifest(slot.path) | {"job": job})
    slot.forget(job)


def _ordered_input(path: Path, key: str) -> Json:
    manifest = read_manifest(path)
    if manifest["job"].get("key") != key:
        raise ViewshiftError(f"{path} was made under other settings, code or inputs. Run again.")
    return manifest


def _reuse(slot: Slot, basis: str) -> Version | None:
    """Put back a version from the same recipe and the same bytes, however those were made."""
    for version in slot.versions():
        same = version.job.get("basis") == basis and version.is_fresh
        if same and sha256(version.folder / slot.path.name) == version.sha256:
            slot.restore(version)
            print(f"{slot.path} is kept: its inputs came out as before.", file=sys.stderr)
            return version
    return None


def _run(
    order: Json, slot: Slot, provenance: Json, manifests: list[Json], offered: Json
) -> dict[str, str]:
    """Call the script's `main`. Return the checksums of the user's modules that it loaded."""
    script, recipe = Path(order["script"]), order["recipe"]
    files, code = order["sources"]
    sources = Sources({name: Path(path) for name, path in files.items()}, code)
    sources.require(recipe["sources"])
    for reference in code.values():
        _forget_bytecode(user_files(reference))
    for version in slot.versions():
        _forget_bytecode(map(Path, version.job.get("imports", ())))
    sys.argv = [str(script)]
    sys.path += {str(script.parent)} - set(sys.path)
    main = runpy.run_path(str(script))["main"]
    if not gc.isenabled():
        gc.freeze()
        gc.enable()
    edited = installation(script) != order["installation"]
    if edited and fingerprint(script)["code"] != recipe["code"]:
        raise ViewshiftError("viewshift's code has changed since this run began. Run again.")
    imports = Imports(sources)

    def unchanged(code: bool = True) -> dict[str, str]:
        sources.require(recipe["sources"], code)
        return imports.so_far()

    earlier = [] if order["afresh"] else [v for v in slot.versions() if v.is_fresh]
    offered = offered | {
        "provenance": provenance | {"lineage": lineage(manifests)},
        "unchanged": unchanged,
        "earlier": [version.folder / slot.path.name for version in earlier],
    }
    wanted = inspect.signature(main).parameters
    given = recipe["settings"] | order["arguments"]
    validate_call(main)(
        **{name: value for name, value in given.items() if not name.startswith("_")},
        **{name: value for name, value in offered.items() if name in wanted},
    )
    return unchanged(code=False)


def _forget_bytecode(files: Iterable[Path]) -> None:
    """Python would miss an edit that keeps a file's size and falls within the same second."""
    for file in files:
        if not file.is_relative_to(SOURCE_ROOT / "viewshift"):
            with suppress(OSError):
                Path(cache_from_source(str(file))).unlink()


def launch(order: Path) -> None:
    """Carry out the order in a file. With none, Snakemake alone thinks that the job is due."""
    if not order.exists():
        print("Its manifest shows that the output is up to date.", file=sys.stderr)
        return
    faulthandler.enable()
    # Until the script is loaded. Collecting garbage takes half the time of importing PyTorch.
    gc.disable()
    try:
        carry_out(json.loads(order.read_bytes()))
    except ViewshiftError as error:
        sys.exit("\n".join([f"error: {error}", *getattr(error, "__notes__", [])]))
    finally:
        # The interpreter's exit would walk every object, which a short job feels.
        # Triton, which comes with PyTorch, would report its frozen objects as leaks.
        (gc.unfreeze if "triton" in sys.modules else gc.freeze)()


if __name__ == "__main__":
    launch(Path(sys.argv[1]))
