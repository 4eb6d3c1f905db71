"""A line for each finished episode, with the running rate of success."""

import multiprocessing
import sys
from typing import Any

from viewshift.evaluate.records import Episode

SPAWN = multiprocessing.get_context("spawn")
_counts: Any = None
"""For each row, and shared by all processes: episodes, successes, and the number to be run."""


def open_tally(totals: list[int]) -> Any:
    """Begin to count, for rows with these numbers of episodes. Return what `share` takes."""
    share(SPAWN.Array("q", [number for total in totals for number in (0, 0, total)]))
    return _counts


def share(counts: Any) -> None:
    """Count along with the process that opened the tally."""
    global _counts
    _counts = counts


class Tally:
    """Counts the episodes of one row in one task."""

    def __init__(self, row: int, title: str, names: dict[str, str]) -> None:
        self._place, self._title, self._names = slice(3 * row, 3 * row + 3), title, names

    def __call__(self, episode: Episode, seconds: float | None = None) -> None:
        """Count an episode, and report it if it was run just now, in so many `seconds`."""
        score = episode.score
        with _counts.get_lock():
            done, successes, total = _counts[self._place]
            done, successes = done + 1, successes + (score.outcome == "place")
            _counts[self._place] = done, successes, total
        if seconds is None:
            return
        ending = "success" if score.outcome == "place" else "failure"
        camera = self._names.get(episode.cell, episode.cell)
        print(
            f"{self._title}, {camera}, episode {episode.number}: "
            f"{ending} after {score.steps} steps, {seconds:.1f} s. "
            f"So far {successes} of {done} ({successes / done:.0%}), with {total - done} to go.",
            file=sys.stderr,
            flush=True,
        )
