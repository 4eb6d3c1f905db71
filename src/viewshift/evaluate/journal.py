"""Keep each finished episode of a job, so that no fault and no larger grid has it run twice."""

import shutil
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from viewshift.common.errors import ViewshiftError
from viewshift.common.store import intact
from viewshift.evaluate.records import Episode, read_episodes, write_episodes


class Journal:
    """The finished episodes of one `series`: one policy, under all the same settings."""

    def __init__(self, recording: Path, series: str, earlier: Sequence[Path]) -> None:
        self._series = series
        self._folder = recording.with_name(f".unfinished-{recording.stem}-{series[:16]}")
        self.episodes: dict[tuple[str, int], Episode] = {}
        """By cell and number."""
        for path in [*earlier, *self._folder.glob("[!.]*.npz")]:
            with suppress(ViewshiftError):
                episodes, about = read_episodes(path)
                if about.get("series") == series and intact(about.get("imports", {})):
                    self.episodes |= {(e.cell, e.number): e for e in episodes}

    def add(self, episode: Episode, imports: dict[str, str]) -> None:
        """Write down `episode`, with the checksums of further files on which it depends."""
        path = self._folder / f"{episode.cell}-{episode.number}.npz"
        write_episodes(path, [episode], {"series": self._series, "imports": imports})
        self.episodes[episode.cell, episode.number] = episode

    def discard(self) -> None:
        """Delete the journal, once the recording is written."""
        shutil.rmtree(self._folder, ignore_errors=True)
