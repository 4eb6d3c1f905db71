"""All that a policy may ask for. No object's pose is among it."""

from typing import Literal

Need = Literal["nothing", "image", "calibration"]

STATE = (
    "eef_position",
    "eef_quaternion",
    "gripper_qpos",
    "gripper_qvel",
    "gripper_width",
    "joint_positions",
    "joint_velocities",
)
CAMERAS = {"agentview": "", "wrist": "wrist_"}
"""Each camera, and the start of the names of its frames."""
FRAMES = tuple(p + kind for p in CAMERAS.values() for kind in ("image", "depth", "segmentation"))

NEEDS: dict[str, Need] = {
    **dict.fromkeys((*STATE, "controller_pose", "instruction"), "nothing"),
    "image": "image",
    "wrist_image": "image",
    "camera_matrix": "calibration",
    "keypoint": "calibration",
}
"""The inputs of a policy in a study, and what one that takes each relies on, from least to most."""
