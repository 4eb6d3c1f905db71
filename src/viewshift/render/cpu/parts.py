"""What compiled code knows of a scene: a table of parts, each with its mesh, texture and finish."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from viewshift.render.cpu.lanes import WIDTH, array_at, inlined
from viewshift.render.cpu.shapes import Shape

Table = NDArray[np.void]
PART = np.dtype(
    [
        ("mesh", np.intp),
        ("blocks", np.intp),
        ("texels", np.intp),
        ("levels", np.int32),
        ("level_starts", np.int32, 32),
        ("width", np.int32),
        ("height", np.int32),
        ("cube", np.bool_),
        ("colour", np.float32, 3),
        ("opacity", np.float32),
        ("emission", np.float32),
        ("specular", np.float32),
        ("shininess", np.float32),
    ],
    align=True,
)
"""`mesh` and `texels` are addresses, so that a part's arrays can be files that tasks share."""
LIGHT = np.dtype(
    [
        ("spot", np.bool_),
        ("position", np.float32, 3),
        ("backward", np.float32, 3),
        ("cos_cutoff", np.float32),
        ("exponent", np.float32),
        ("ambient", np.float32, 3),
        ("diffuse", np.float32, 3),
        ("specular", np.float32, 3),
    ],
    align=True,
)
BLOCK = 9 * WIDTH
"""The numbers in a block: each axis of each corner, for 16 triangles."""
PER_BLOCK = 4 + 3 * BLOCK


def packed(shape: Shape) -> NDArray[np.float32]:
    """Return a mesh as the arrays of `mesh_of`, end to end. NaN fills up the last 16 blocks."""
    arrays = np.array(shape, np.float32)
    arrays[1] /= np.linalg.norm(arrays[1], axis=-1, keepdims=True).clip(1e-30)
    spare = [(0, 0), (0, -arrays.shape[1] % WIDTH**2), (0, 0), (0, 0)]
    arrays = np.pad(arrays, spare, constant_values=np.nan)
    points = arrays[0].reshape(-1, 3 * WIDTH, 3)
    centres = (np.fmin.reduce(points, 1) + np.fmax.reduce(points, 1)) / 2
    radii = np.fmax.reduce(np.linalg.norm(points - centres[:, None], axis=2), 1)
    spheres = np.column_stack([centres, radii]).T
    return np.concatenate([spheres, arrays.reshape(-1, WIDTH, 9).swapaxes(1, 2)], axis=None)


@inlined
def mesh_of(part: Any) -> tuple[Any, Any, Any, Any]:
    """Return the blocks' bounding spheres as (4, blocks), and their three arrays of `Shape`."""
    blocks = part.blocks
    numbers = array_at(part.mesh, blocks * PER_BLOCK, np.float32)
    arrays, size = numbers[4 * blocks :], blocks * BLOCK
    return numbers[: 4 * blocks], arrays[:size], arrays[size : 2 * size], arrays[2 * size :]
