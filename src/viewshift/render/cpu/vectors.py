"""Arithmetic on triples, whose members are lanes or plain numbers."""

from typing import Any

from viewshift.render.cpu.lanes import WIDTH, Lanes, inlined, load, sqrt

Triple = Any


@inlined
def load_triple(array: Any, start: int) -> Triple:
    """Return three lanes that follow each other."""
    return load(array, start), load(array, start + WIDTH), load(array, start + 2 * WIDTH)


@inlined
def dot(a: Triple, b: Triple) -> Lanes:
    """Return the scalar product."""
    return a[0] * b[0] + a[1] * b[1] + a[2] * b[2]


@inlined
def plus(a: Triple, b: Triple) -> Triple:
    """Return a + b."""
    return a[0] + b[0], a[1] + b[1], a[2] + b[2]


@inlined
def minus(a: Triple, b: Triple) -> Triple:
    """Return a − b."""
    return a[0] - b[0], a[1] - b[1], a[2] - b[2]


@inlined
def scaled(a: Triple, factor: Lanes) -> Triple:
    """Return a times one factor."""
    return a[0] * factor, a[1] * factor, a[2] * factor


@inlined
def unit(a: Triple) -> Triple:
    """Return a at length 1."""
    return scaled(a, 1 / sqrt(dot(a, a)))


@inlined
def turned(matrix: Any, a: Triple) -> Triple:
    """Return a direction under a (3, 4) map."""
    return dot(matrix[0], a), dot(matrix[1], a), dot(matrix[2], a)


@inlined
def moved(matrix: Any, a: Triple) -> Triple:
    """Return a point under a (3, 4) map."""
    return plus(turned(matrix, a), (matrix[0, 3], matrix[1, 3], matrix[2, 3]))
