"""A policy with 7-d actions. It does not look: it goes to the two points in its checkpoint."""

import json

import numpy as np


class Waypoints:
    inputs = ["eef_position", "gripper_width"]
    output = "actions"

    def __init__(self, checkpoint, gain=14):
        self.grasp, self.release = np.array(json.loads(checkpoint.read_text()))
        self.gain = gain

    def reset(self):
        """Forget the last episode. This policy remembers nothing."""

    def act(self, observation):
        position, [width] = observation["eef_position"], observation["gripper_width"]
        holding = width < 0.02
        error = (self.release if holding else self.grasp) - position
        close = width < 0.07 or np.linalg.norm(error) < 0.01
        if np.hypot(*error[:2]) > 0.012:
            error[2] += 0.09
        action = [*(self.gain * error), 0, 0, 0, 1 if close else -1]
        return [action] * 5
