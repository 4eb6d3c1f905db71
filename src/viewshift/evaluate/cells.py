"""Evaluate a policy at camera poses."""

from functools import partial
from pathlib import Path

import mujoco

from viewshift.common.errors import ViewshiftError
from viewshift.common.seeds import stream
from viewshift.common.store import Json
from viewshift.evaluate.disturbance import miscalibrated, nudger
from viewshift.evaluate.episode import run_episode
from viewshift.evaluate.records import Episode
from viewshift.evaluate.runner import GraphPolicy, Sensors
from viewshift.evaluate.settings import Rollout
from viewshift.geometry.camera import Camera, transform
from viewshift.geometry.grid import Disturbance, Starts
from viewshift.geometry.pose import Pose
from viewshift.sim.gl import gl_renderer_name
from viewshift.sim.render import Renderer
from viewshift.sim.scene import Scene
from viewshift.sim.settings import Layout, Render
from viewshift.sim.simulator import Simulator
from viewshift.sim.starts import begin, draw_start, start_id

_UNDISTURBED = Disturbance()


class Evaluator:
    """A policy in a scene. A blind policy needs no `view`, and never starts OpenGL."""

    def __init__(
        self,
        policy: Path,
        physics: Path,
        view: tuple[Path, Render] | None,
        layout: Layout,
        rollout: Rollout,
    ) -> None:
        self.policy, self._layout, self._rollout = GraphPolicy(policy), layout, rollout
        about = self.policy.manifest["about"]
        here: Json = {"mujoco": mujoco.__version__}
        if view:
            here["render"] = view[1].model_dump()
        for key, value in here.items():
            if about["data"][key] != value:
                raise ViewshiftError(
                    f"{policy} was trained with {key} {about['data'][key]}, "
                    f"and can't be evaluated with {value}."
                )
        self.sim = Simulator(Scene.load(physics))
        self._renderer = Renderer(Scene.load(view[0]), view[1].resolution) if view else None
        self.about = {
            "policy": {key: self.policy.manifest[key] for key in ("sha256", "about")},
            "renderer": gl_renderer_name() if view else None,
        }

    def run_cell(
        self, pose: Pose, starts: Starts, numbers: range, disturbance: Disturbance = _UNDISTURBED
    ) -> list[Episode]:
        """Run episodes at `pose`. A start depends on `starts`, the pose and its number alone."""
        camera, episodes = pose.camera(), []
        for number in numbers:
            rng = stream(starts, pose.name, number)
            start = draw_start(self.sim, self._layout, rng)
            sensors = self.sensors(camera, miscalibrated(camera, disturbance, rng))
            begin(self.sim, self._layout, start)
            self.policy.reset()
            query, nudge = partial(self.policy.act, sensors), nudger(self.sim, disturbance, rng)
            score, trace = run_episode(self.sim, query, self._rollout, nudge)
            episodes.append(Episode(pose.name, number, start_id(start), score, trace))
        return episodes

    def sensors(self, camera: Camera, believed: Camera) -> Sensors:
        """Return all that a policy may ask for. No object's pose is among it."""
        sim, renderer = self.sim, self._renderer
        own = {
            "eef_position": lambda: sim.eef_position,
            "gripper_width": lambda: [sim.gripper_width_m],
        }
        if not renderer:
            return own
        matrix = believed.matrix(renderer.resolution)
        return own | {
            "image": lambda: renderer.render(sim.qpos, camera),
            "camera_matrix": lambda: matrix,
            "keypoint": lambda: transform(sim.eef_position, matrix),
        }
