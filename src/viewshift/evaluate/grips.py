"""Where on the goal's object a grasp is right."""

import itertools

import mujoco
import numpy as np

from viewshift.evaluate.failures import RIM, Band
from viewshift.sim.simulator import Simulator

_CORNERS = np.array(list(itertools.product([-1, 1], repeat=3)))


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
    geoms = np.flatnonzero(model.body_rootid[model.geom_bodyid] == model.body(body).id)
    boxes, axes = model.geom_aabb[geoms, None], data.geom_xmat[geoms].reshape(-1, 3, 3)
    corners = (boxes[..., :3] + _CORNERS * boxes[..., 3:]) @ axes.transpose(0, 2, 1)
    x, y, z = (corners + data.geom_xpos[geoms, None] - data.body(body).xpos).reshape(-1, 3).T
    return Band(0.0, float(np.hypot(x, y).max()), float(z.min()), float(z.max()))
