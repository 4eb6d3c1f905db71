"""Progress reports that stay legible when several jobs share a terminal."""

from collections.abc import Iterable
from typing import TypeVar

from tqdm import tqdm

T = TypeVar("T")


def progress(items: Iterable[T], label: str, total: int | None = None) -> Iterable[T]:
    """Yield `items`, with a line on standard error about every 15 seconds."""
    line = "{desc}: {n_fmt}/{total_fmt}, {elapsed} gone, {remaining} left\n"
    shown: Iterable[T] = tqdm(
        items, label, total, mininterval=15, maxinterval=60, delay=15, bar_format=line
    )
    return shown
