"""Where on the goal's object a grasp is right."""

import mujoco
import numpy as np

from viewshift.evaluate.failures import RIM, Band
from viewshift.sim.objects import box_corners
from viewshift.sim.simulator import Simulator


def grip_band(sim: Simulator) -> Band | None:
    """Return a bowl's rim, or the upright cylinder around another object, as it stands at rest.

    A goal that is not to move one object has none.
    """
    if not (body := sim.description.goal.carried):
        return None
    if body.startswith("akita_black_bowl"):
        return RIM
    model, data = sim.model, mujoco.MjData(sim.model)
    data.qpos = sim.rest_qpos
    mujoco.mj_kinematics(model, data)
    x, y, z = (box_corners(model, data, body) - data.body(body).xpos).T
    return Band(0.0, float(np.hypot(x, y).max()), float(z.min()), float(z.max()))
