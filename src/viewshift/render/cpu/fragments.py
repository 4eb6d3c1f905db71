"""List what must be shaded. A fragment is a pixel, and a triangle that owns some of its samples."""

from typing import Any

from viewshift.render.cpu.canvas import SAMPLES, Canvas
from viewshift.render.cpu.lanes import WIDTH, flagged, kernel, load


@kernel
def list_fragments(canvas: Canvas, view: Any, first: int, end: int) -> None:
    """Sort the fragments of the triangles from `first` to `end` by triangle."""
    owners, starts, found, count = canvas.owners, canvas.starts, canvas.unsorted, 0
    starts[first : end + 1] = 0
    for row in range(view.height):
        for run in range(0, view.stride, WIDTH // SAMPLES):
            if not flagged(load(owners, (row * view.stride + run) * SAMPLES) >= first):
                continue
            for column in range(run, run + WIDTH // SAMPLES):
                at = (row * view.stride + column) * SAMPLES
                a, b, c, d = owners[at], owners[at + 1], owners[at + 2], owners[at + 3]
                new = True, b != a, (c != a) & (c != b), (d != a) & (d != b) & (d != c)
                for owner, is_new in zip((a, b, c, d), new):  # noqa: B905
                    found[0, count], found[1, count] = row << 16 | column, owner
                    count += is_new & (owner >= first)
    for index in range(count):
        starts[found[1, index]] += 1
    for owner in range(first, end):
        starts[owner + 1] += starts[owner]
    for index in range(count - 1, -1, -1):
        owner = found[1, index]
        starts[owner] = place = starts[owner] - 1
        canvas.fragments[0, place], canvas.fragments[1, place] = found[0, index], owner
