"""The places where a job's outputs may be.

An output that is about to be replaced moves to `tasks/TASK/` if it is of another task, and else
to `earlier/`. It moves back when it is wanted again.
"""

import os
import shutil
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from viewshift.common.errors import ViewshiftError
from viewshift.common.store import (
    Json,
    checksum_of,
    intact,
    manifest_path,
    read_manifest,
    remove,
    sha256,
)


@dataclass(frozen=True)
class Version:
    """A job's outputs in `folder`, with the first one's checksum and their manifest's `job`."""

    folder: Path
    sha256: str
    job: Json

    @property
    def is_fresh(self) -> bool:
        """Return whether the modules that only showed as the job ran are still the same."""
        return intact(self.job.get("imports", {}))


def _name(job: Json) -> str:
    return checksum_of([job["key"], job.get("imports", {})])[:16]


@dataclass(frozen=True)
class Slot:
    """A job's outputs. They share a folder, and the first one's manifest speaks for all."""

    results: Path
    outputs: dict[str, Path]
    task: str
    bulky: bool = False
    """Whether only one earlier version is worth its space."""

    @cached_property
    def path(self) -> Path:
        """Return the first output."""
        return next(iter(self.outputs.values()))

    def versions(self) -> Iterator[Version]:
        """Yield the whole versions, starting with the one in the outputs' own place."""
        if own := self._version(self.path.parent):
            yield own
        folders = [self._of_task(self.task), *sorted(self._earlier.glob("*"))]
        yield from filter(None, map(self._version, folders))

    def clear(self) -> None:
        """Move whatever is in the outputs' place out of the way."""
        old = self._version(self.path.parent)
        if old and (task := old.job.get("task", self.task)) != self.task:
            self._put_away(self._of_task(task))
            self._move(old.folder, self._of_task(task))
        else:
            self._put_away(self.path.parent)
        for leftover in manifest_path(self.path), *self.outputs.values():
            remove(leftover)

    def forget(self, job: Json) -> None:
        """Delete an earlier version of the very same `job`, which a new one has replaced."""
        shutil.rmtree(self._earlier / _name(job), ignore_errors=True)

    def restore(self, version: Version) -> None:
        """Put `version` in the outputs' place."""
        if version.folder == self.path.parent:
            return
        # Clearing the place may delete an earlier version, or put another in its folder.
        waiting = self.path.with_name(f".restoring-{self.path.name}")
        self._move(version.folder, waiting)
        self.clear()
        self._move(waiting, self.path.parent)
        # Rules of the user's own go by the files' times.
        for path in self.outputs.values():
            os.utime(path)

    def _version(self, folder: Path) -> Version | None:
        if not all((folder / path.name).exists() for path in self.outputs.values()):
            return None
        try:
            manifest = read_manifest(folder / self.path.name)
        except ViewshiftError:
            return None
        shown = manifest["job"].get("shown", {})
        if any(sha256(folder / name) != checksum for name, checksum in shown.items()):
            return None
        return Version(folder, manifest["sha256"], manifest["job"])

    @cached_property
    def _relative(self) -> Path:
        inside = self.path.is_relative_to(self.results)
        return self.path.relative_to(self.results) if inside else Path(self.path.name)

    @property
    def _earlier(self) -> Path:
        return self.results / "earlier" / self._relative

    def _of_task(self, task: str) -> Path:
        return self.results / "tasks" / task / self._relative.parent

    def _put_away(self, folder: Path) -> None:
        first = folder / self.path.name
        if not first.exists():
            return
        if self.bulky:
            shutil.rmtree(self._earlier, ignore_errors=True)
        whole = self._version(folder)
        name = _name(whole.job) if whole and whole.job else sha256(first)[:16]
        self._move(folder, self._earlier / name)

    def _move(self, source: Path, target: Path) -> None:
        """Move what there is. The manifest goes last, so it never speaks for other files."""
        manifest = manifest_path(self.path).name
        target.mkdir(parents=True, exist_ok=True)
        (target / manifest).unlink(missing_ok=True)
        for name in [*(path.name for path in self.outputs.values()), manifest]:
            if (source / name).exists():
                # A folder would move into one of the same name, and not replace it.
                remove(target / name)
                shutil.move(source / name, target / name)
        if source != self.path.parent:
            with suppress(OSError):
                os.removedirs(source)
