"""Trilinear filtering of flat and cube textures, with weights of eight bits as in Mesa."""

from typing import Any

import numpy as np

from viewshift.render.cpu.lanes import (
    Lanes,
    array_at,
    clamp,
    flagged,
    floor,
    gather,
    inlined,
    larger,
    magnitude,
    nearest,
    smaller,
    to_bits,
    where,
    whole,
)
from viewshift.render.cpu.vectors import Triple, minus, scaled


@inlined
def mixed(a: Lanes, b: Lanes, weight: Lanes) -> Lanes:
    """Return colours `weight` / 256 of the way from a to b. Red and blue are worked out at once."""
    outer = (a & 0xFF00FF) * (256 - weight) + (b & 0xFF00FF) * weight + 0x800080
    green = (a & 0xFF00) * (256 - weight) + (b & 0xFF00) * weight + 0x8000
    return outer >> 8 & 0xFF00FF | green >> 8 & 0xFF00


@inlined
def _neighbours(place: Lanes, size: Lanes, repeats: bool) -> tuple[Lanes, Lanes, Lanes]:
    """Return the two texels around a place from 0 to 1, and the weight of the second."""
    fixed = whole(nearest(place * (size << 8))) - 128
    low, high = fixed >> 8, (fixed >> 8) + 1
    low = where(low < 0, size - 1 if repeats else low + 1, low)
    return low, where(high < size, high, high - size if repeats else size - 1), fixed & 255


@inlined
def _bilinear(part: Any, level: Lanes, face: Lanes, s: Lanes, t: Lanes) -> Lanes:
    width, height = larger(part.width >> level, 1), larger(part.height >> level, 1)
    left, right, across = _neighbours(s, width, not part.cube)
    top, bottom, down = _neighbours(t, height, not part.cube)
    texels = array_at(part.texels, part.level_starts[part.levels], np.int32)
    start = gather(part.level_starts, level) + face * width * height
    upper, lower = start + top * width, start + bottom * width
    above = mixed(gather(texels, upper + left), gather(texels, upper + right), across)
    below = mixed(gather(texels, lower + left), gather(texels, lower + right), across)
    return mixed(above, below, down)


@inlined
def _cube_face(direction: Triple) -> Lanes:
    """Return OpenGL's number for the face that a direction points at."""
    x, y, z = direction
    ax, ay, az = magnitude(x), magnitude(y), magnitude(z)
    sideways = where(ax > ay, where(x < 0, 1, 0), where(y < 0, 3, 2))
    return where(az >= larger(ax, ay), where(z < 0, 5, 4), sideways)


@inlined
def _on_face(direction: Triple, face: Lanes) -> Triple:
    """Return a direction as right, down and out, for that face."""
    x, y, z = direction
    sign = where(face & 1 == 0, 1.0, -1.0)
    right = where(face < 2, 0 - z * sign, where(face < 4, x, x * sign))
    out = where(face < 2, x, where(face < 4, y, z)) * sign
    return right, where(face >> 1 == 1, z * sign, 0 - y), out


@inlined
def _place(direction: Triple, centre: Triple) -> Triple:
    """Return where a direction meets its face, from 0 to 1, to first order around `centre`."""
    inverse = 1 / centre[2]
    s, t, _ = scaled(minus(direction, scaled(centre, direction[2] * inverse - 1)), inverse * 0.5)
    return s + 0.5, t + 0.5, inverse


@inlined
def _footprint(part: Any, here: Triple, there: Triple) -> Lanes:
    s, t = (there[0] - here[0]) * part.width, (there[1] - here[1]) * part.height
    return s * s + t * t


@inlined
def texture_colour(part: Any, here: Triple, beside: Triple, below: Triple) -> Lanes:
    """Return the colour at a pixel, given the coordinates there and at two of its neighbours."""
    face = whole(0)
    if part.cube:
        face = _cube_face(here)
        centre = _on_face(here, face)
        beside, below = (
            _place(_on_face(beside, face), centre),
            _place(_on_face(below, face), centre),
        )
        here = _place(centre, centre)
        s, t = here[0], here[1]
    else:
        s, t = here[0] - floor(here[0]), here[1] - floor(here[1])
    s, t = clamp(s, 0, 1), clamp(t, 0, 1)
    # A float's bits are the piecewise linear logarithm that Mesa takes, here in 256ths of a level.
    area = clamp(larger(_footprint(part, here, beside), _footprint(part, here, below)), 1, 1e30)
    depth = smaller((to_bits(area) - to_bits(1)) >> 16, (part.levels - 1) << 8)
    level, weight = depth >> 8, depth & 255
    colour = _bilinear(part, level, face, s, t)
    if flagged(weight > 0):
        coarser = _bilinear(part, smaller(level + 1, part.levels - 1), face, s, t)
        colour = mixed(colour, coarser, weight)
    return colour
