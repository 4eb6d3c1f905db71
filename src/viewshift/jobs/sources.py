"""What a job reads that no job makes: the user's files and code."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path

from viewshift.common.errors import ViewshiftError
from viewshift.common.store import Json
from viewshift.jobs.code import user_fingerprint
from viewshift.jobs.digests import digest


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
