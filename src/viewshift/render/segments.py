"""The parts that a segmentation tells apart."""

import numpy as np
from numpy.typing import NDArray

from viewshift.tasks.description import Description
from viewshift.tasks.scene import Scene


def _root_bodies(description: Description) -> tuple[str, ...]:
    return "robot0_base", *description.object_bodies, *description.fixture_bodies


def segment_names(description: Description) -> tuple[str, ...]:
    """Return `room`, `robot`, and LIBERO's name for each object and fixture."""
    return "room", "robot", *(name.removesuffix("_main") for name in _root_bodies(description)[1:])


def body_segments(scene: Scene) -> NDArray[np.int32]:
    """Return each body's index into `segment_names`."""
    model, roots = scene.model, _root_bodies(scene.description)
    numbers = {model.body(name).id: number for number, name in enumerate(roots, start=1)}
    return np.array([numbers.get(root, 0) for root in model.body_rootid], np.int32)
