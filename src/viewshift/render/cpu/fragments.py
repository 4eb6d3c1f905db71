"""List what must be shaded. A fragment is a pixel, and a triangle that owns some of its samples."""

from typing import Any

import numpy as np

from viewshift.render.cpu.canvas import SAMPLES, Canvas
from viewshift.render.cpu.lanes import WIDTH, flagged, kernel, load, lowest_bit

# For each distance, the lanes that have a sample of the same pixel that far after them.
_HAS_LATER = np.array([0xFFFF, 0x7777, 0x3333, 0x1111])


@kernel
def list_fragments(canvas: Canvas, view: Any, first: int, end: int) -> None:
    """Sort the fragments of the triangles from `first` to `end` by triangle."""
    owners, starts, found, count = canvas.owners, canvas.starts, canvas.unsorted, 0
    starts[first : end + 1] = 0
    for row in range(view.height):
        for column in range(0, view.stride, WIDTH // SAMPLES):
            at = (row * view.stride + column) * SAMPLES
            own = load(owners, at)
            todo = flagged(own >= first)
            for ahead in range(1, SAMPLES):
                todo &= ~(flagged(own == load(owners, at + ahead)) & _HAS_LATER[ahead])
            while todo:
                lane = lowest_bit(todo)
                todo &= todo - 1
                owner = np.uint32(owners[at + lane])
                found[0, count], found[1, count] = row << 16 | column + lane // SAMPLES, owner
                starts[owner] += 1
                count += 1
    for index in range(first, end):
        starts[index + 1] += starts[index]
    for index in range(count - 1, -1, -1):
        owner = np.uint32(found[1, index])
        starts[owner] = place = np.uint32(starts[owner] - 1)
        canvas.fragments[0, place], canvas.fragments[1, place] = found[0, index], owner
