"""Progress reports that stay legible when several jobs share a terminal."""

from collections.abc import Callable, Iterable, Iterator
from typing import TypeVar

from tqdm import tqdm

T = TypeVar("T")


def progress(
    items: Iterable[T],
    label: str,
    total: int | None = None,
    status: Callable[[], str] | None = None,
) -> Iterator[T]:
    """Yield `items`, with a line on standard error about every 15 seconds. `status` ends it."""

    class Bar(tqdm):  # type: ignore[misc]
        def __str__(self) -> str:
            return f"{super().__str__()}{f', {status()}' if status else ''}\n"

    line = "{desc}: {n_fmt}/{total_fmt}, {elapsed} gone, {remaining} left"
    yield from Bar(items, label, total, mininterval=15, maxinterval=60, delay=15, bar_format=line)
