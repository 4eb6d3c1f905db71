"""Stored files. Each has a JSON manifest beside it: format version, checksum and provenance."""

import glob
import hashlib
import json
import os
import shutil
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from viewshift.common.errors import ViewshiftError

Json = dict[str, Any]


def manifest_path(path: Path) -> Path:
    """Return where the manifest of `path` lives."""
    return path.with_name(path.name + ".json")


def sha256(path: Path) -> str:
    """Return the checksum of a file."""
    digest = hashlib.sha256()
    with path.open("rb") as file:
        while block := file.read(2**18):
            digest.update(block)
    return digest.hexdigest()


def intact(checksums: dict[str, str]) -> bool:
    """Return whether each of these files, if it is still there, has its checksum."""
    return all(sha256(Path(f)) == known for f, known in checksums.items() if Path(f).exists())


def checksum_of(content: object) -> str:
    """Return the checksum of JSON content, whatever the order of its keys."""
    return hashlib.sha256(json.dumps(content, sort_keys=True).encode()).hexdigest()


def remove(path: Path) -> None:
    """Delete a file or a folder, if it is there."""
    if path.is_dir() and not path.is_symlink():
        shutil.rmtree(path)
    else:
        path.unlink(missing_ok=True)


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Yield a scratch path that becomes `path` only if the block ends without an error."""
    path.parent.mkdir(parents=True, exist_ok=True)
    # A killed job leaves its scratch file behind, and an orphaned one may still be writing to it.
    for stale in path.parent.glob(f".partial-*-{glob.escape(path.name)}"):
        if stale.name.split("-", 2)[2] == path.name:
            remove(stale)
    scratch = path.with_name(f".partial-{os.getpid()}-{path.name}")
    try:
        yield scratch
        scratch.replace(path)
    except OSError as error:
        raise ViewshiftError(f"can't write {path}: {error}") from error
    finally:
        remove(scratch)


def write_json(path: Path, content: Json) -> None:
    """Write `content` whole or not at all."""
    with replacing(path) as scratch:
        scratch.write_text(json.dumps(content, indent=1, sort_keys=True) + "\n", encoding="utf-8")


def read_manifest(path: Path) -> Json:
    """Return the manifest of `path`, without checking the file against it."""
    try:
        content = json.loads(manifest_path(path).read_bytes())
        keys = "kind", "format_version", "sha256", "about", "provenance"
        return {key: content[key] for key in keys} | {"job": content.get("job", {})}
    except (OSError, ValueError, KeyError, TypeError) as error:
        raise ViewshiftError(
            f"the manifest of {path} can't be read ({error}). Delete both and run again."
        ) from error


def content_of(manifest: Json) -> str:
    """Return a short checksum of a stored file and of what its manifest says about it."""
    return checksum_of([manifest["sha256"], manifest["about"]])[:16]


def lineage(manifests: Iterable[Json]) -> Json:
    """Return how the files of `manifests`, and all that went into them, were made, by checksum."""
    made: Json = {}
    for manifest in manifests:
        own = dict(manifest["provenance"])
        made |= own.pop("lineage", {})
        made[manifest["sha256"]] = {"kind": manifest["kind"], **own}
    return made


def causes(provenance: Json) -> Json:
    """Return the part of `provenance` that decides a result: settings, code and inputs."""
    return {key: value for key, value in provenance.items() if key not in ("commit", "lineage")}


class Format:
    """One kind of stored file, at the version that this code writes and reads."""

    def __init__(self, kind: str, version: int) -> None:
        self.kind, self.version = kind, version

    def seal(self, path: Path, about: Json, provenance: Json) -> None:
        """Write the manifest of the finished file `path`."""
        header = {"kind": self.kind, "format_version": self.version, "sha256": sha256(path)}
        write_json(manifest_path(path), {**header, "about": about, "provenance": provenance})

    def check(self, path: Path) -> Json:
        """Return the manifest of `path`, once the file has proved whole and of this format."""
        manifest = read_manifest(path)
        found = manifest["kind"], manifest["format_version"]
        if found != (self.kind, self.version):
            raise ViewshiftError(
                f"{path} is {found[0]} format {found[1]}; "
                f"this viewshift reads {self.kind} format {self.version}."
            )
        if not path.is_file() or manifest["sha256"] != sha256(path):
            raise ViewshiftError(
                f"{path} does not match the checksum in its manifest. Delete it and run again."
            )
        return manifest
