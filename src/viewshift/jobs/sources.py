"""What a job reads that no job makes: the user's files and code."""

import os
import sys
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path

from viewshift.common.errors import ViewshiftError
from viewshift.common.plugins import module_of
from viewshift.common.store import Json, sha256
from viewshift.jobs.code import SOURCE_ROOT, user_files, user_fingerprint
from viewshift.jobs.digests import digest

# A process may run several jobs, and what the user's code loads in the first counts for all.
_LOADED_BEFORE = frozenset(sys.modules)


@dataclass(frozen=True, eq=False)
class Sources:
    """Files or folders, and references to code, each named by the config key that gives it."""

    files: Mapping[str, Path] = field(default_factory=dict)
    code: Mapping[str, str] = field(default_factory=dict)
    _first_state: Json = field(default_factory=dict, init=False)

    def state(self) -> Json:
        """Return a checksum of each, as it was when first asked. Its place does not count."""
        if not self._first_state:
            self._first_state.update(self._now(code=True))
        return self._first_state

    def require(self, state: Json, code: bool = True) -> None:
        """Stop unless the files are still in `state`, and with `code` the code too."""
        for name, now in self._now(code).items():
            if now != state[name]:
                hint = " If your code writes there, list that option under `unwatched`."
                raise ViewshiftError(
                    f"{self.files.get(name) or self.code[name]} ({name}) has changed since this "
                    f"run began. Run again to use it as it is now.{hint * ('options.' in name)}"
                )

    def _now(self, code: bool) -> Json:
        try:
            state: Json = {name: digest(path) for name, path in self.files.items()}
        except OSError as error:
            raise ViewshiftError(f"can't read {error.filename}: {error.strerror}") from error
        return state | {name: user_fingerprint(ref) for name, ref in self.code.items() if code}


class Imports:
    """The user's modules that a job loads in ways that its source does not show.

    They are those in the working folder or beside the user's code, apart from installed packages.
    """

    def __init__(self, sources: Sources) -> None:
        references = sources.code.values()
        self._folders = {
            f for reference in references for f in (module_of(reference)[0], Path.cwd())
        }
        self._seen = {file.absolute() for ref in references for file in user_files(ref)}
        self._modules = set(_LOADED_BEFORE)
        self._checksums: dict[str, str] = {}

    def so_far(self) -> dict[str, str]:
        """Return each one's checksum, as it was when first found, by its path."""
        for name in sys.modules.keys() - self._modules if self._folders else ():
            self._modules.add(name)
            place = getattr(sys.modules[name], "__dict__", {}).get("__file__")
            if isinstance(place, str) and self._is_new(file := Path(place).absolute()):
                self._seen.add(file)
                here = file.is_relative_to(Path.cwd())
                self._checksums[os.path.relpath(file) if here else str(file)] = sha256(file)
        return dict(self._checksums)

    def _is_new(self, file: Path) -> bool:
        installed = Path(sys.prefix), Path(sys.base_prefix), SOURCE_ROOT / "viewshift"
        return (
            any(map(file.is_relative_to, self._folders))
            and not any(map(file.is_relative_to, installed))
            and file not in self._seen
            and file.is_file()
        )
