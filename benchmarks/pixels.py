"""Hold viewshift's renderer to MuJoCo's OpenGL. The tests use this too."""

from collections.abc import Iterator, Sequence

import mujoco
import numpy as np
from scipy import ndimage

import side_by_side as both
import viewshift
from viewshift import Camera, Pose, TaskId
from viewshift.common.seeds import stream
from viewshift.render.choice import open_renderer
from viewshift.render.renderer import Renderer
from viewshift.sim.buffers import ROBOT
from viewshift.sim.hand import Hand
from viewshift.tasks.cache import compiled
from viewshift.tasks.world import WorldState

LIMITS = {"frame": 1, "object": 4, "depth": 0.001, "segmentation": 0.001}
SIDES, LEAST_PIXELS = (112, 256, 448), 50


def views(task: TaskId) -> Iterator[tuple[WorldState, Camera]]:
    """Yield three states, each from the stock camera, the wrist and a camera moved at random.

    They are a start, the hand at an object, and the hand raised with all open and the burner lit.
    """
    env, rng = viewshift.make(task, cameras=()), stream("views", str(task))
    actions, sim, states = both.rummage(env), env.sim, []
    env.reset(seed=both.SEED, options={"start": both.START})
    for action in actions:
        states.append(sim.qpos)
        env.step(action)
    opened, model = states[-1], sim.model
    for joint in range(ROBOT, model.njnt):
        if model.jnt_type[joint] != mujoco.mjtJoint.mjJNT_FREE:
            opened[model.jnt_qposadr[joint]] = 0.8 * max(model.jnt_range[joint], key=abs)
    for qpos in states[0], states[45], opened:
        azimuth_deg, elevation_deg, scale = rng.uniform([-75, -10, 0.8], [75, 20, 2])
        moved = Pose(azimuth_deg=azimuth_deg, elevation_deg=elevation_deg, distance_scale=scale)
        for camera in task.arena.camera, Hand(model).camera(qpos), moved.camera(task.arena):
            yield WorldState(qpos, sim.fixtures.poses), camera


def differences(ours: Renderer, stock: Renderer, *view: WorldState | Camera) -> dict[str, float]:
    """Return the mean difference of a frame and of its worst object, from 0 to 255.

    Also return the shares of pixels, away from edges, that are off by 0.1% in depth or in segment.
    """
    error = np.abs(ours.render(*view).astype(int) - stock.render(*view)).mean(axis=2)
    segments, depth = stock.segmentation(*view), stock.depth(*view)
    objects = np.flatnonzero(np.bincount(segments.ravel()) >= LEAST_PIXELS)
    inside = ndimage.morphological_gradient(segments, 3) == 0
    smooth = ndimage.morphological_gradient(depth, 3) < 0.05 * depth
    return {
        "frame": error.mean(),
        "object": max((error[segments == number].mean() for number in objects), default=0),
        "depth": (smooth & (np.abs(ours.depth(*view) / depth - 1) > 0.001)).mean(),
        "segmentation": (inside & (ours.segmentation(*view) != segments)).mean(),
    }


def worst_differences(task: TaskId, sides: Sequence[int] = SIDES) -> dict[str, float]:
    """Return the largest of each difference, over `views` at each size."""
    scene, shown, found = compiled(task), list(views(task)), []
    for side in sides:
        ours, stock = (open_renderer(*scene, side, detail) for detail in ("fast", "stock"))
        found += [differences(ours, stock, *view) for view in shown]
        stock.close()
    return both.worst(iter(found))
