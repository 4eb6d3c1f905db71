"""Colour each fragment once, at its pixel's centre, even where that is outside its triangle."""

from typing import Any

import numpy as np

from viewshift.common.arrays import Image
from viewshift.render.cpu.canvas import SAMPLES, Canvas
from viewshift.render.cpu.lanes import (
    WIDTH,
    Lanes,
    clamp,
    flagged,
    gather,
    inlined,
    kernel,
    load,
    nearest,
    store,
    where,
    whole,
)
from viewshift.render.cpu.lighting import lit
from viewshift.render.cpu.parts import BLOCK, Table, mesh_of
from viewshift.render.cpu.screen import edges, projected
from viewshift.render.cpu.texturing import mixed, texture_colour
from viewshift.render.cpu.vectors import Triple, dot, minus, moved, plus, scaled, turned

_LANES = np.arange(WIDTH, dtype=np.int32)


@inlined
def _triple(array: Any, at: Lanes, corner: int, flat: bool) -> Triple:
    own = array[3 * corner * WIDTH :]
    x, y = gather(own, at), gather(own[WIDTH:], at)
    return x, y, y if flat else gather(own[2 * WIDTH :], at)


@inlined
def _corner(part: Any, view: Any, lights: Table, maps: Any, at: Lanes, corner: int) -> Any:
    """Return a corner of each triangle: on the screen, its colour, and its place in the texture."""
    (_, points, normals, coordinates), (matrix, pose) = mesh_of(part), maps
    point, normal = _triple(points, at, corner, False), _triple(normals, at, corner, False)
    colour = lit(part, lights, view.eye, view.dim, moved(pose, point), turned(pose, normal))
    place = _triple(coordinates, at, corner, not part.cube) if part.levels else point
    return projected(matrix, point), colour, place


@inlined
def _weights(a: Any, b: Any, c: Any, x: Lanes, y: Lanes) -> tuple[Lanes, Lanes]:
    """Return the weights of b and c at a point of the screen, with perspective."""
    shares = edges(a, b, c, x, y)
    whole_share = 1 / dot(shares, (a[3], b[3], c[3]))
    return shares[1] * b[3] * whole_share, shares[2] * c[3] * whole_share


@inlined
def _between(a: Triple, b: Triple, c: Triple, weights: tuple[Lanes, Lanes]) -> Triple:
    return plus(a, plus(scaled(minus(b, a), weights[0]), scaled(minus(c, a), weights[1])))


@inlined
def _colour(part: Any, a: Any, b: Any, c: Any, pixels: Lanes) -> Lanes:
    x, y = (pixels & 0xFFFF) + 0.5, (pixels >> 16) + 0.5
    weights, texel = _weights(a[0], b[0], c[0], x, y), whole(0) + 0xFFFFFF
    if part.levels:
        here = _between(a[2], b[2], c[2], weights)
        # OpenGL takes differences within squares of 2 × 2 pixels.
        other_x, other_y = x + 1 - 2 * (pixels & 1), y + 1 - 2 * (pixels >> 16 & 1)
        beside = _between(a[2], b[2], c[2], _weights(a[0], b[0], c[0], other_x, y))
        below = _between(a[2], b[2], c[2], _weights(a[0], b[0], c[0], x, other_y))
        texel = texture_colour(part, here, beside, below)
    colour = whole(0)
    for channel, light in enumerate(_between(a[1], b[1], c[1], weights)):
        colour |= whole(nearest(clamp(light * (texel >> 8 * channel & 255), 0, 255))) << 8 * channel
    return colour


@inlined
def _write(canvas: Canvas, view: Any, colours: Lanes, first: int, count: int, opacity: int) -> None:
    """Blend the colours of `count` fragments into their own samples."""
    pixels, spare = load(canvas.fragments[0], first), canvas.spare_ints
    store(spare, 0, colours)
    store(spare, WIDTH, ((pixels >> 16) * view.stride + (pixels & 0xFFFF)) * SAMPLES)
    for lane in range(count):
        # Lanes hold a run of four pixels.
        start, owner = spare[WIDTH + lane], canvas.fragments[1, first + lane]
        run = start & -WIDTH
        in_pixel = load(_LANES, 0) & -SAMPLES == start - run
        old, new = load(canvas.colours, run), whole(0) + spare[lane]
        if opacity < 256:
            new = mixed(old, new, opacity)
        store(canvas.colours, run, where(in_pixel & (load(canvas.owners, run) == owner), new, old))


@kernel
def shade(
    canvas: Canvas,
    view: Any,
    parts: Table,
    maps: Any,
    poses: Any,
    lights: Table,
    chosen: Any,
    first: int,
) -> None:
    """Colour the samples of the `chosen` parts, whose triangles were drawn from `first` on."""
    pixels, owners = canvas.fragments[0], canvas.fragments[1]
    for index in chosen:
        part, own_maps = parts[index], (maps[index], poses[index])
        begin, end = canvas.starts[first], canvas.starts[canvas.ends[index]]
        first, opacity = canvas.ends[index], int(part.opacity * 256 + 0.5)
        while begin < end:
            # Lanes past the end repeat the first. Those of one large triangle share its corners.
            own = where(load(_LANES, 0) < end - begin, load(owners, begin), owners[begin])
            triangles = gather(canvas.drawn, own)
            at = (triangles >> 4) * BLOCK + (triangles & 15)
            a = _corner(part, view, lights, own_maps, at, 0)
            b = _corner(part, view, lights, own_maps, at, 1)
            c = _corner(part, view, lights, own_maps, at, 2)
            alone = flagged(own == owners[begin]) == 2**WIDTH - 1
            stop = canvas.starts[owners[begin] + 1] if alone else min(begin + WIDTH, end)
            for batch in range(begin, stop, WIDTH):
                colours = _colour(part, a, b, c, load(pixels, batch))
                _write(canvas, view, colours, batch, min(WIDTH, stop - batch), opacity)
            begin = stop


@kernel
def resolve(canvas: Canvas, view: Any, image: Image, left: int, top: int) -> None:
    """Write the mean of each pixel's samples into its place in `image`."""
    for row in range(view.height):
        samples, line = canvas.colours[row * view.stride * SAMPLES :], image[top + row, left:]
        for column in range(view.width):
            outer, green = 0x20002, 0x200
            for k in range(SAMPLES):
                outer += samples[column * SAMPLES + k] & 0xFF00FF
                green += samples[column * SAMPLES + k] & 0xFF00
            line[column, 0], line[column, 1], line[column, 2] = outer >> 2, green >> 10, outer >> 18
