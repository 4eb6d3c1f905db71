"""Checksums of the user's checkpoints and demo files, which may be too large to read every run."""

import hashlib
import sys
from functools import cache
from pathlib import Path

from platformdirs import user_cache_path

from viewshift.common.store import replacing, sha256

_LARGE_BYTES = 10**7


@cache
def digest(path: Path) -> str:
    """Return a checksum of a file's content, or of the names and contents of a folder's files."""
    if path.is_dir():
        parts = [f"{child.name} {digest(child)}" for child in sorted(path.glob("[!.]*"))]
        return hashlib.sha256("\n".join(parts).encode()).hexdigest()
    stat = path.stat()
    if stat.st_size < _LARGE_BYTES:
        return sha256(path)
    # Unlike the modification time, the change time can't be put back by `cp -p` or `rsync`.
    stamp = f"{path.resolve()} {stat.st_size} {stat.st_mtime_ns} {stat.st_ctime_ns}"
    note = user_cache_path("viewshift") / "digests" / hashlib.sha256(stamp.encode()).hexdigest()
    if not note.exists():
        print(f"Reading {path} for its checksum, {stat.st_size / 1e6:.0f} MB", file=sys.stderr)
        checksum = sha256(path)
        with replacing(note) as scratch:
            scratch.write_text(checksum)
    return note.read_text()
