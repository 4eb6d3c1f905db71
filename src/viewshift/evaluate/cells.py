"""Evaluate a policy at camera poses."""

from pathlib import Path

import mujoco

from viewshift.common.errors import ViewshiftError
from viewshift.common.seeds import stream
from viewshift.common.store import Json
from viewshift.evaluate.episode import run_episode
from viewshift.evaluate.records import Episode
from viewshift.evaluate.runner import GraphPolicy, Sensors
from viewshift.evaluate.settings import Rollout
from viewshift.geometry.camera import Camera, transform
from viewshift.geometry.grid import Starts
from viewshift.geometry.pose import Pose
from viewshift.sim.gl import gl_renderer_name
from viewshift.sim.render import Renderer
from viewshift.sim.scene import Scene
from viewshift.sim.settings import Layout, Render
from viewshift.sim.simulator import Simulator
from viewshift.sim.starts import begin, draw_start, start_id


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
            "policy": self.policy.manifest,
            "renderer": gl_renderer_name() if view else None,
        }

    def run_cell(self, pose: Pose, starts: Starts, numbers: range) -> list[Episode]:
        """Run episodes at `pose`. A start depends on `starts`, the pose and its number alone."""
        sensors = self.sensors(pose.camera())
        episodes = []
        for number in numbers:
            start = draw_start(self.sim, self._layout, stream(starts, pose.name, number))
            begin(self.sim, self._layout, start)
            score, trace = run_episode(self.sim, lambda: self.policy.act(sensors), self._rollout)
            episodes.append(Episode(pose.name, number, start_id(start), score, trace))
        return episodes

    def sensors(self, camera: Camera) -> Sensors:
        """Return all that a policy may ask for. No object's pose is among it."""
        sim, renderer = self.sim, self._renderer
        own = {
            "eef_position": lambda: sim.eef_position,
            "gripper_width": lambda: [sim.gripper_width_m],
        }
        if not renderer:
            return own
        matrix = camera.matrix(renderer.resolution)
        return own | {
            "image": lambda: renderer.render(sim.qpos, camera),
            "keypoint": lambda: transform(sim.eef_position, matrix),
        }
