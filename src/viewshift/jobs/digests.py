"""Checksums of the user's checkpoints and demo files, which may be too large to read every run."""

import hashlib
import sys
from functools import cache
from pathlib import Path

from platformdirs import user_cache_path

from viewshift.common.store import checksum_of, replacing, sha256

_LARGE_BYTES = 10**7


def digest(path: Path) -> str | None:
    """Return a checksum of a file's content, or of the names and contents of a folder's files."""
    if path.is_dir():
        children = [child for child in path.glob("[!.]*") if child.name != "__pycache__"]
        return checksum_of({child.name: digest(child) for child in children})
    if not path.is_file():
        return None
    stat = path.stat()
    # Unlike the modification time, the change time can't be put back by `cp -p` or `rsync`.
    stamp = f"{path.resolve()} {stat.st_size} {stat.st_mtime_ns} {stat.st_ctime_ns}"
    return _digest(path, stat.st_size, stamp)


@cache
def _digest(path: Path, size: int, stamp: str) -> str:
    if size < _LARGE_BYTES:
        return sha256(path)
    note = user_cache_path("viewshift") / "digests" / hashlib.sha256(stamp.encode()).hexdigest()
    if not note.exists():
        print(f"Reading {path} for its checksum, {size / 1e6:.0f} MB", file=sys.stderr)
        checksum = sha256(path)
        with replacing(note) as scratch:
            scratch.write_text(checksum)
    return note.read_text()
