"""The hand's turn as an axis times an angle, which is how VLAs are given it."""

import math

import numpy as np

from viewshift.common.arrays import FloatArray


def axis_angle(quaternion: FloatArray, shortest: bool = False) -> FloatArray:
    """Return robosuite's form of (x, y, z, w), whose angle runs to 2π.

    The `shortest` has an angle of at most π, and so jumps at the robot's home pose.
    """
    quaternion = -quaternion if shortest and quaternion[3] < 0 else quaternion
    sine = math.hypot(*quaternion[:3])
    return quaternion[:3] * (2 * math.atan2(sine, quaternion[3]) / sine if sine else 0)


def robot_state(
    position: FloatArray, quaternion: FloatArray, fingers: FloatArray, shortest: bool = False
) -> FloatArray:
    """Return the 8 numbers that LIBERO's data sets and evaluations call the state."""
    return np.concatenate([position, axis_angle(quaternion, shortest), fingers])
