"""Triangles on the screen.

A corner is (x, y, w, 1/depth), in pixels with w = 1. One behind the camera stays homogeneous, and
the same tests hold for it, so no triangle is ever clipped.
"""

from typing import Any

import numpy as np

from viewshift.render.cpu.lanes import (
    Lanes,
    clamp,
    floor,
    inlined,
    larger,
    nearest,
    smaller,
    where,
    whole,
)
from viewshift.render.cpu.vectors import Triple, moved

Corner = Any
_AHEAD_M = 1e-3
_SUBPIXELS = 256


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
def inside(shares: Triple) -> Lanes:
    """Return whether the point of `edges` is in the triangle."""
    return smaller(smaller(shares[0], shares[1]), shares[2]) >= 0


@inlined
def snapped(corner: Corner) -> Corner:
    """Return a corner on the grid that Mesa rounds it to."""
    x, y, w, nearness = corner
    step = 1 / _SUBPIXELS
    return nearest(x * _SUBPIXELS) * step, nearest(y * _SUBPIXELS) * step, w, nearness


@inlined
def extent(a: Corner, b: Corner, c: Corner, axis: int, size: int) -> tuple[Lanes, Lanes, Lanes]:
    """Return the first and last line of samples in reach along an axis, and whether any is."""
    ahead = (a[2] == 1) & (b[2] == 1) & (c[2] == 1)
    p, q, r = a[axis], b[axis], c[axis]
    low, high = smaller(smaller(p, q), r), larger(larger(p, q), r)
    beyond = smaller(smaller(p - size * a[2], q - size * b[2]), r - size * c[2])
    # Samples lie a quarter of a pixel apart, along either axis.
    first = where(ahead, clamp(0 - floor(0.5 - low * 4), 0, 4 * size), 0)
    last = where(ahead, clamp(floor(high * 4 - 0.5), -1, 4 * size - 1), 4 * size - 1)
    return whole(first), whole(last), (first <= last) & (high > 0) & (beyond < 0)


@inlined
def span_inside(a: Corner, b: Corner, row: int, span: tuple[float, float]) -> tuple[float, float]:
    """Return the part of a row's `span` that may be inside the edge from a to b."""
    ax, ay, aw, bx, by, bw = np.float64(a[0]), np.float64(a[1]), np.float64(a[2]), b[0], b[1], b[2]
    along_x, along_y = aw * by - ay * bw, ax * bw - aw * bx
    bound = (ax * by - ay * bx - along_y * (row + (along_y > 0))) / along_x
    if along_x > 0:
        return max(span[0], bound - 1), span[1]
    return span[0], min(span[1], bound + 1) if along_x < 0 else span[1]
