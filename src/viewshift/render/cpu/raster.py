"""Find the nearest triangle at each sample.

A corner is (x, y, w, 1/depth), in pixels with w = 1. One behind the camera stays homogeneous, and
the same tests hold for it, so no triangle is ever clipped.
"""

from typing import Any

import numpy as np

from viewshift.render.cpu.canvas import SAMPLE_X, SAMPLE_Y, SAMPLES, Canvas
from viewshift.render.cpu.lanes import (
    WIDTH,
    Lanes,
    clamp,
    flagged,
    floor,
    inlined,
    kernel,
    larger,
    load,
    lowest_bit,
    nearest,
    smaller,
    store,
    where,
    whole,
)
from viewshift.render.cpu.parts import BLOCK, Table, mesh_of
from viewshift.render.cpu.vectors import Triple, dot, moved

Corner = Any
_AHEAD_M = 1e-3
_SUBPIXELS = 256
# Lanes hold the samples of four pixels in a row. They are nudged, so that one on an edge goes to
# the same triangle as under OpenGL's rule.
_RUN = WIDTH // SAMPLES
_RUN_X = np.add.outer(np.arange(_RUN, dtype="f"), SAMPLE_X).ravel() + np.float32(2**-13)
_RUN_Y = np.tile(SAMPLE_Y, _RUN) - np.float32(2**-15)
_WIDE = 16


@inlined
def projected(matrix: Any, point: Triple) -> Corner:
    """Return a point as a corner."""
    x, y, depth = moved(matrix, point)
    ahead = depth > _AHEAD_M
    nearness = 1 / where(ahead, depth, 1)
    return x * nearness, y * nearness, where(ahead, 1, depth), nearness


@inlined
def edges(a: Corner, b: Corner, c: Corner, x: Lanes, y: Lanes) -> Triple:
    """Return each corner's share of a point. None is negative inside a triangle that faces us.

    Two triangles get exactly opposite numbers for the edge that they share, so they leave no gap.
    """
    ax, bx, cx = a[0] - x * a[2], b[0] - x * b[2], c[0] - x * c[2]
    ay, by, cy = a[1] - y * a[2], b[1] - y * b[2], c[1] - y * c[2]
    return cx * by - bx * cy, ax * cy - cx * ay, bx * ay - ax * by


@inlined
def _snapped(matrix: Any, points: Any, start: int) -> Corner:
    point = load(points, start), load(points, start + WIDTH), load(points, start + 2 * WIDTH)
    x, y, w, nearness = projected(matrix, point)
    step = 1 / _SUBPIXELS
    return nearest(x * _SUBPIXELS) * step, nearest(y * _SUBPIXELS) * step, w, nearness


@inlined
def _extent(a: Corner, b: Corner, c: Corner, axis: int, size: int) -> tuple[Lanes, Lanes, Lanes]:
    """Return the first and last pixel along an axis with a sample in reach, and whether any has."""
    ahead = (a[2] == 1) & (b[2] == 1) & (c[2] == 1)
    p, q, r = a[axis], b[axis], c[axis]
    low, high = smaller(smaller(p, q), r), larger(larger(p, q), r)
    beyond = smaller(smaller(p - size * a[2], q - size * b[2]), r - size * c[2])
    # Samples lie a quarter of a pixel apart, along either axis.
    first = where(ahead, clamp(0 - floor(0.5 - low * 4), 0, 4 * size), 0)
    last = where(ahead, clamp(floor(high * 4 - 0.5), -1, 4 * size - 1), 4 * size - 1)
    return whole(first) >> 2, whole(last) >> 2, (first <= last) & (high > 0) & (beyond < 0)


@inlined
def _span(a: Corner, b: Corner, row: int, span: tuple[float, float]) -> tuple[float, float]:
    """Return the part of a row's `span` that may be inside the edge from a to b."""
    ax, ay, aw, bx, by, bw = np.float64(a[0]), np.float64(a[1]), np.float64(a[2]), b[0], b[1], b[2]
    along_x, along_y = aw * by - ay * bw, ax * bw - aw * bx
    bound = (ax * by - ay * bx - along_y * (row + (along_y > 0))) / along_x
    if along_x > 0:
        return max(span[0], bound - 1), span[1]
    return span[0], min(span[1], bound + 1) if along_x < 0 else span[1]


@inlined
def _fill(canvas: Canvas, view: Any, lane: int, owner: int, solid: bool) -> bool:
    """Give `owner` the samples at which that lane's triangle is nearest. Say if there are any."""
    f, box = canvas.spare_floats[lane::WIDTH], canvas.spare_ints[lane::WIDTH]
    a, b, c = (f[0], f[1], f[2], f[3]), (f[4], f[5], f[6], f[7]), (f[8], f[9], f[10], f[11])
    left, right, top, bottom = int(box[0]), int(box[1]), box[2], box[3]
    clip, won = (view.clip[0], view.clip[1], view.clip[2]), 0
    for row in range(top, bottom + 1):
        first, last, y = left, right, load(_RUN_Y, 0) + row
        if right - left > _WIDE:
            low, high = _span(a, b, row, _span(b, c, row, _span(c, a, row, (left, right))))
            if not low <= high:
                continue
            first, last = int(low), int(high)
        for run in range(first // _RUN, last // _RUN + 1):
            x, at = load(_RUN_X, 0) + run * _RUN, row * view.stride * SAMPLES + run * WIDTH
            shares, before = edges(a, b, c, x, y), load(canvas.nearness, at)
            nearness = dot(shares, (a[3], b[3], c[3])) / dot(shares, (a[2], b[2], c[2]))
            wins = smaller(smaller(shares[0], shares[1]), shares[2]) >= 0
            wins &= (nearness >= before) & (nearness <= x * clip[0] + (y * clip[1] + clip[2]))
            store(canvas.nearness, at, where(wins & solid, nearness, before))
            store(canvas.owners, at, where(wins, owner, load(canvas.owners, at)))
            won |= flagged(wins)
    return won != 0


@inlined
def _draw_block(
    canvas: Canvas, view: Any, matrix: Any, points: Any, block: int, count: int, solid: bool
) -> int:
    start, turn = block * BLOCK, int(view.mirrored)
    a = _snapped(matrix, points, start)
    b = _snapped(matrix, points, start + 3 * WIDTH * (1 + turn))
    c = _snapped(matrix, points, start + 3 * WIDTH * (2 - turn))
    left, right, in_x = _extent(a, b, c, 0, view.stride)
    top, bottom, in_y = _extent(a, b, c, 1, view.height)
    facing = dot(edges(a, b, c, left, top), (a[2], b[2], c[2])) > 0
    todo = flagged(in_x & in_y & facing & (larger(larger(a[2], b[2]), c[2]) == 1))
    for row, lanes in enumerate(a + b + c):
        store(canvas.spare_floats, row * WIDTH, lanes)
    for row, lanes in enumerate((left, right, top, bottom)):
        store(canvas.spare_ints, row * WIDTH, lanes)
    while todo:
        lane = lowest_bit(todo)
        todo &= todo - 1
        canvas.drawn[count] = block * WIDTH + lane
        count += _fill(canvas, view, lane, count, solid)
    return count


@kernel
def rasterise(
    canvas: Canvas, view: Any, parts: Table, maps: Any, chosen: Any, count: int, solid: bool
) -> int:
    """Draw the `chosen` parts after `count` triangles, and return how many there are then.

    `maps` has, in each part's frame, the three rows of the projection and five planes around what
    is in view. Parts that are not `solid` hide nothing.
    """
    for index in chosen:
        (spheres, points, _, _), blocks = mesh_of(parts[index]), parts[index].blocks
        for first in range(0, blocks, WIDTH):
            x, y = load(spheres, first), load(spheres, blocks + first)
            z, radius = load(spheres, 2 * blocks + first), load(spheres, 3 * blocks + first)
            todo = 2**WIDTH - 1
            for plane in maps[index, 3:]:
                todo &= flagged(dot(plane, (x, y, z)) + plane[3] + radius > 0)
            while todo:
                block = first + lowest_bit(todo)
                todo &= todo - 1
                count = _draw_block(canvas, view, maps[index], points, block, count, solid)
        canvas.ends[index] = count
    return count
