"""The triangles of each kind of geom. Light is worked out at corners, so they must be MuJoCo's."""

from typing import NamedTuple

import mujoco
import numpy as np

from viewshift.common.arrays import FloatArray

# MuJoCo's default quality, which LIBERO keeps.
_QUADS, _SLICES, _STACKS = 4, 28, 16
# Below this cosine, a corner takes the normal of its face.
_CREASE = 0.8


class Shape(NamedTuple):
    """Arrays of (triangles, 3 corners, 3). Corners run anticlockwise, seen from outside."""

    points: FloatArray
    normals: FloatArray
    coordinates: FloatArray
    """What a texture is looked up by: a mesh's own, or the points before they were scaled."""

    def inside_out(self) -> "Shape":
        """Return the shape that is seen from the other side, and lit as this one is."""
        return Shape(*(array[:, ::-1] for array in self))


def normalised(vectors: FloatArray) -> FloatArray:
    """Return (..., 3) vectors at length 1, or 0."""
    return np.array(vectors / np.linalg.norm(vectors, axis=-1, keepdims=True).clip(1e-30))


def face_normals(points: FloatArray) -> FloatArray:
    """Return the direction that each triangle faces."""
    return normalised(np.cross(points[:, 1] - points[:, 0], points[:, 2] - points[:, 0]))


def mesh(model: mujoco.MjModel, index: int) -> Shape:
    """Return one of the model's meshes."""
    faces = slice(model.mesh_faceadr[index], model.mesh_faceadr[index] + model.mesh_facenum[index])
    points = model.mesh_vert[model.mesh_vertadr[index] + model.mesh_face[faces]]
    normals = model.mesh_normal[model.mesh_normaladr[index] + model.mesh_facenormal[faces]]
    if (first := model.mesh_texcoordadr[index]) >= 0:
        own = model.mesh_texcoord[first + model.mesh_facetexcoord[faces]]
        return Shape(points, normals, np.pad(own, [(0, 0), (0, 0), (0, 1)]))
    flat = face_normals(points)[:, None]
    creased = (normals * flat).sum(axis=2, keepdims=True) < _CREASE
    return Shape(points, np.where(creased, flat, normals), points)


def plane(size: FloatArray) -> Shape:
    """Return a plane of half sides `size[:2]`, in squares of twice `size[2]` inside a border."""
    counts = size[:2] // size[2] // 2
    lines = [
        np.unique([-half, *(2 * size[2] * np.arange(-count, count + 1)), half])
        for half, count in zip(size, counts, strict=False)
    ]
    points = np.stack(np.broadcast_arrays(lines[0][:, None], lines[1], 0), axis=2)
    return _sheet(points, np.array([0, 0, 1]), points)


def box_sides(size: FloatArray) -> list[Shape]:
    """Return the six sides of a box, the top first."""
    steps, sides = np.linspace(-1, 1, _QUADS + 1), []
    for axis, sign, outward in (
        (2, 1, 1),
        (2, -1, -1),
        (0, 1, 1),
        (0, -1, -1),
        (1, -1, 1),
        (1, 1, -1),
    ):
        columns = list(np.meshgrid(steps, steps, indexing="ij"))
        columns.insert(axis, np.full_like(columns[0], sign))
        points = np.stack(columns, axis=2)
        sides.append(_sheet(points * size, sign * np.eye(3)[axis], points, outward < 0))
    return sides


def cylinder(size: FloatArray) -> Shape:
    """Return a cylinder of radius `size[0]` and half height `size[2]`."""
    discs, radii = [], np.linspace(1, 0, _STACKS // 2 + 1)
    for sign in -1, 1:
        points = _lathe(radii, np.full_like(radii, sign))
        discs.append(_sheet(points * size, np.array([0, 0, sign]), points, sign < 0))
    return joined([*discs, _tube(size)])


def capsule(size: FloatArray) -> Shape:
    """Return a capsule whose straight part is `cylinder`'s."""
    caps, angles = [], np.linspace(0, np.pi / 2, _STACKS // 2 + 1)
    for sign in -1, 1:
        normals, up = _lathe(np.cos(angles), sign * np.sin(angles)), np.array([0, 0, sign])
        caps.append(_sheet(normals * size[0] + up * size[2], normals, normals + up, sign < 0))
    return joined([*caps, _tube(size)])


def joined(shapes: list[Shape]) -> Shape:
    """Return several shapes as one."""
    return Shape(*map(np.concatenate, zip(*shapes, strict=True)))


def pieces(shape: Shape) -> list[Shape]:
    """Return the groups of triangles that hang together by their corners."""
    corners = np.unique(shape.points.reshape(-1, 3), axis=0, return_inverse=True)[1].reshape(-1, 3)
    labels = np.arange(corners.max() + 1)
    for triangle in corners:
        labels[np.isin(labels, labels[triangle])] = labels[triangle].min()
    own = labels[corners[:, 0]]
    return [Shape(*(array[own == label] for array in shape)) for label in np.unique(own)]


def _tube(size: FloatArray) -> Shape:
    points = _lathe(np.ones(_STACKS + 1), np.linspace(-1, 1, _STACKS + 1))
    return _sheet(points * size, points * [1, 1, 0], points)


def _lathe(radii: FloatArray, heights: FloatArray) -> FloatArray:
    """Return the grid that an outline sweeps around the z axis."""
    angles = np.arange(_SLICES + 1)[:, None] % _SLICES * 2 * np.pi / _SLICES
    return np.stack(np.broadcast_arrays(radii * np.cos(angles), radii * np.sin(angles), heights), 2)


def _sheet(
    points: FloatArray, normals: FloatArray, coordinates: FloatArray, backward: bool = False
) -> Shape:
    """Cut each cell of an (n, m, 3) grid in two, as Mesa cuts OpenGL's quads."""
    grid = np.stack(np.broadcast_arrays(points, normals, coordinates))
    quad = [grid[:, :-1, :-1], grid[:, 1:, :-1], grid[:, 1:, 1:], grid[:, :-1, 1:]]
    a, b, c, d = quad[::-1] if backward else quad
    return Shape(*np.stack([a, b, d, b, c, d], axis=3).reshape(3, -1, 3, 3))
