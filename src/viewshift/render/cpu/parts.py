"""What compiled code knows of a scene: a table of parts, each with its mesh, texture and finish."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from viewshift.render.cpu.lanes import WIDTH, array_at, inlined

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
BOUNDS = 8
"""Those that bound it: a sphere's centre and radius, and the axis and sine of a cone of normals."""
PER_BLOCK = BOUNDS + 3 * BLOCK


@inlined
def mesh_of(part: Any) -> tuple[Any, Any, Any, Any]:
    """Return the bounds, of 16 blocks at a time, and the blocks of a `Shape`'s three arrays."""
    numbers = array_at(part.mesh, part.blocks * PER_BLOCK, np.float32)
    arrays, size = numbers[BOUNDS * part.blocks :], part.blocks * BLOCK
    return (
        numbers[: BOUNDS * part.blocks],
        arrays[:size],
        arrays[size : 2 * size],
        arrays[2 * size :],
    )
