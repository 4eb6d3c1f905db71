"""Errors of calibration."""

from dataclasses import replace

import numpy as np

from viewshift.geometry.camera import Camera, random_direction, rotation
from viewshift.geometry.grid import Disturbance


def miscalibrated(camera: Camera, disturbance: Disturbance, rng: np.random.Generator) -> Camera:
    """Return the camera that a policy is told of: off by the full errors, in any direction."""
    shift = disturbance.calibration_error_m * random_direction(rng, 3)
    turn = rotation(random_direction(rng, 3), disturbance.calibration_error_deg)
    return replace(camera, position=camera.position + shift, axes=turn @ camera.axes)
