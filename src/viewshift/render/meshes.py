"""Simplify a triangle mesh and carry its normals and texture coordinates over."""

from dataclasses import dataclass

import fast_simplification
import numpy as np
from scipy.spatial import KDTree

from viewshift.common.arrays import FloatArray, IntArray

# How far away a corner may lie for the sake of a face that looks, or extends, the same way.
_FACING_WEIGHT_M = 0.01
_EXTENT_WEIGHT_M = 0.002


@dataclass(frozen=True)
class Mesh:
    """Positions, normals and texture coordinates, each as (faces, 3 corners, n)."""

    corners: FloatArray
    normals: FloatArray
    uv: FloatArray | None


def simplify(mesh: Mesh, error_m: float) -> Mesh:
    """Collapse the edges whose quadric error is below `error_m`. No face crosses a UV seam."""
    rows = mesh.corners if mesh.uv is None else np.concatenate([mesh.corners, mesh.uv], axis=2)
    points, faces = np.unique(rows.reshape(-1, rows.shape[2]).round(6), axis=0, return_inverse=True)
    # The library takes no error bound, but the last of its 100 passes allows 1e-9 * 102 ** agg.
    aggression = np.log(error_m**2 / 1e-9) / np.log(102)
    points, faces = fast_simplification.simplify(
        points[:, :3],
        faces.reshape(-1, 3),
        target_count=12,
        agg=aggression,
    )
    corners = points[faces]
    source: IntArray = KDTree(_features(mesh.corners)).query(_features(corners))[1].reshape(-1, 3)
    uv = None if mesh.uv is None else _extend_uv(mesh.corners, mesh.uv, source // 3, corners)
    return Mesh(corners, mesh.normals.reshape(-1, 3)[source], uv)


def _unit(vectors: FloatArray) -> FloatArray:
    return np.asarray(vectors / (np.linalg.norm(vectors, axis=-1, keepdims=True) + 1e-30))


def _features(corners: FloatArray) -> FloatArray:
    """Describe each corner so that those on two sides of a crease or a seam lie apart."""
    facing = _unit(np.cross(corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0]))
    extent = _unit(corners.mean(axis=1, keepdims=True) - corners)
    parts = corners, _FACING_WEIGHT_M * facing[:, None], _EXTENT_WEIGHT_M * extent
    return np.concatenate(np.broadcast_arrays(*parts), axis=2).reshape(-1, 9)


def _extend_uv(old: FloatArray, uv: FloatArray, faces: IntArray, points: FloatArray) -> FloatArray:
    """Return the texture coordinates of `points` under the affine maps of the old `faces`."""
    to_edges = np.linalg.pinv(old[:, 1:] - old[:, :1], rcond=0.05)
    gradients = to_edges @ (uv[:, 1:] - uv[:, :1])
    offsets = points - old.mean(axis=1)[faces]
    return np.asarray(
        uv.mean(axis=1)[faces] + np.einsum("fci,fcij->fcj", offsets, gradients[faces])
    )
