"""Find the nearest triangle at each sample."""

from typing import Any

import numpy as np

from viewshift.render.cpu.canvas import SAMPLE_X, SAMPLE_Y, SAMPLES, Canvas
from viewshift.render.cpu.lanes import (
    WIDTH,
    Lanes,
    flagged,
    inlined,
    kernel,
    larger,
    load,
    lowest_bit,
    sqrt,
    store,
    where,
)
from viewshift.render.cpu.parts import BLOCK, BOUNDS, Table, mesh_of
from viewshift.render.cpu.screen import edges, extent, inside, projected, snapped, span_inside
from viewshift.render.cpu.vectors import dot, load_triple, minus

# Lanes hold the samples of four pixels in a row. They are nudged, so that one on an edge goes to
# the same triangle as under OpenGL's rule.
_RUN = WIDTH // SAMPLES
_RUN_X = np.add.outer(np.arange(_RUN, dtype="f"), SAMPLE_X).ravel() + np.float32(2**-13)
_RUN_Y = np.tile(SAMPLE_Y, _RUN) - np.float32(2**-15)
# Two bits for each line of samples in a pixel: the quarter in which its sample lies.
_COLUMNS = sum(int(4 * x) << 2 * line for line, x in enumerate(SAMPLE_X))
_WIDE_RUNS, _TINY_LINES = 2, 6
"""Where a triangle counts as wide, and as tiny. They change the speed and no pixel."""


@inlined
def _cover(canvas: Canvas, view: Any, triangle: Any, row: int, run: int) -> int:
    """Give a triangle those samples of a run at which it is nearest, and return them as bits."""
    (a, b, c, owner, favour), clip = triangle, view.clip
    x, y = load(_RUN_X, 0) + run * _RUN, load(_RUN_Y, 0) + row
    at, shares = row * view.stride * SAMPLES + run * WIDTH, edges(a, b, c, x, y)
    nearness = dot(shares, (a[3], b[3], c[3])) / dot(shares, (a[2], b[2], c[2]))
    before, nearest_shown = load(canvas.nearness, at), x * clip[0] + (y * clip[1] + clip[2])
    wins = inside(shares) & (nearness * favour >= before) & (nearness <= nearest_shown)
    store(canvas.nearness, at, where(wins & (favour == 1), nearness, before))
    store(canvas.owners, at, where(wins, owner, load(canvas.owners, at)))
    return int(flagged(wins))


@inlined
def _fill(canvas: Canvas, view: Any, lane: int, owner: int, favour: float) -> bool:
    """Draw the triangle that `_draw_block` has left in a lane, and say whether any of it shows."""
    f, box = canvas.spare_floats[lane::WIDTH], canvas.spare_ints[lane::WIDTH]
    a, b, c = (f[0], f[1], f[2], f[3]), (f[4], f[5], f[6], f[7]), (f[8], f[9], f[10], f[11])
    left, right, top, bottom = int(box[0]), int(box[1]), int(box[2]), int(box[3])
    triangle, first, last, won = (a, b, c, owner, favour), left // _RUN, right // _RUN, 0
    if last - first < _WIDE_RUNS:
        # One loop, where two would each end on a branch that the CPU can't foresee.
        row, run = top, first
        for _ in range((bottom + 1 - top) * (last + 1 - first)):
            won |= _cover(canvas, view, triangle, row, run)
            row, run = row + (run == last), first if run == last else run + 1
        return won != 0
    for row in range(top, bottom + 1):
        low, high = span_inside(
            a, b, row, span_inside(b, c, row, span_inside(c, a, row, (left, right)))
        )
        for run in range(int(min(low, right + _RUN)) // _RUN, int(max(high, -1)) // _RUN + 1):
            won |= _cover(canvas, view, triangle, row, run)
    return won != 0


@inlined
def _draw_block(
    canvas: Canvas, view: Any, matrix: Any, points: Any, block: int, count: int, favour: float
) -> int:
    start, turn = block * BLOCK, int(view.mirrored)
    a = snapped(projected(matrix, load_triple(points, start)))
    b = snapped(projected(matrix, load_triple(points, start + 3 * WIDTH * (1 + turn))))
    c = snapped(projected(matrix, load_triple(points, start + 3 * WIDTH * (2 - turn))))
    left, right, in_x = extent(a, b, c, 0, view.stride)
    top, bottom, in_y = extent(a, b, c, 1, view.height)
    facing = dot(edges(a, b, c, left >> 2, top >> 2), (a[2], b[2], c[2])) > 0
    todo = flagged(in_x & in_y & facing & (larger(larger(a[2], b[2]), c[2]) == 1))
    # Most triangles are tiny and hit no sample. Find those 16 at a time.
    tiny = todo & flagged((right - left < SAMPLES) & (bottom - top < _TINY_LINES))
    if tiny:
        for step in range(_TINY_LINES):
            line = top + step
            column = left + (((_COLUMNS >> 2 * (line & 3)) - left) & 3)
            shares = edges(a, b, c, column * 0.25 + _RUN_X[1], line * 0.25 + _RUN_Y[0])
            tiny &= ~flagged(inside(shares))
        todo &= ~tiny
    for row, lanes in enumerate(a + b + c):
        store(canvas.spare_floats, row * WIDTH, lanes)
    for row, lanes in enumerate((left, right, top, bottom)):
        store(canvas.spare_ints, row * WIDTH, lanes >> 2)
    while todo:
        lane = lowest_bit(todo)
        todo &= todo - 1
        canvas.drawn[count] = block * WIDTH + lane
        count += _fill(canvas, view, lane, count, favour)
    return count


@inlined
def _may_show(maps: Any, bounds: Any, start: int) -> Lanes:
    """Return which of 16 blocks reach into the view, and may have a triangle that faces the eye."""
    centre, radius = load_triple(bounds, start), load(bounds, start + 3 * WIDTH)
    axis, sine = load_triple(bounds, start + 4 * WIDTH), load(bounds, start + 7 * WIDTH)
    away = minus(centre, maps[8])
    shows = dot(away, axis) < sine * sqrt(dot(away, away)) + radius
    for row in range(3, 8):
        shows &= dot(maps[row], centre) + maps[row, 3] + radius > 0
    return shows


@kernel
def rasterise(
    canvas: Canvas, view: Any, parts: Table, maps: Any, chosen: Any, count: int, favour: float
) -> int:
    """Draw the `chosen` parts after `count` triangles, and return how many there are then.

    `maps` is from `View.maps`. Parts count as `favour` times as near as they are. With any but 1,
    they hide nothing.
    """
    for index in chosen:
        bounds, points, _, _ = mesh_of(parts[index])
        for first in range(0, parts[index].blocks, WIDTH):
            todo = flagged(_may_show(maps[index], bounds, first * BOUNDS))
            while todo:
                block = first + lowest_bit(todo)
                todo &= todo - 1
                count = _draw_block(canvas, view, maps[index], points, block, count, favour)
        canvas.ends[index] = count
    return count
