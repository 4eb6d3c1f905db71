"""Evaluate a policy at camera poses."""

import sys
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from typing import Protocol

from viewshift.common.errors import LostConnection
from viewshift.common.progress import progress
from viewshift.common.seeds import stream
from viewshift.common.store import Json, causes, checksum_of
from viewshift.evaluate.disturbance import miscalibrated, nudger
from viewshift.evaluate.episode import run_episode
from viewshift.evaluate.journal import Journal
from viewshift.evaluate.plans import Plan
from viewshift.evaluate.records import Episode, write_episodes
from viewshift.evaluate.sensors import NEEDS, Sensors, sensors
from viewshift.evaluate.settings import Trial
from viewshift.geometry.pose import Pose
from viewshift.sim.gl import gl_renderer_name
from viewshift.sim.render import Renderer
from viewshift.sim.scene import Scene
from viewshift.sim.simulator import Simulator
from viewshift.sim.starts import begin, draw_start, start_id, stored_start

_RECONNECTIONS = 3


class Runner(Protocol):
    """A loaded policy of any kind."""

    inputs: list[str]
    identity: Json
    """`sha256`, which tells it from any other policy, and `about`, for the reports."""
    observes_as_libero: bool
    grasps_as_expert: bool

    def reset(self, start_id: str) -> None:
        """Forget the last episode."""

    def act(self, sensors: Sensors) -> Plan:
        """Return what to do next."""


class Evaluator:
    """A policy in a scene. One that takes nothing from a camera never starts OpenGL."""

    def __init__(self, policy: Runner, physics: Path, visuals: Path | None, trial: Trial) -> None:
        self._policy, self._trial = policy, trial
        self.sim = Simulator(Scene.load(physics))
        self.renderer = None
        if visuals and trial.render and any(NEEDS[name] != "nothing" for name in policy.inputs):
            self.renderer = Renderer(Scene.load(visuals), trial.render.resolution)

    def record(
        self,
        path: Path,
        poses: list[Pose],
        provenance: Json,
        earlier: Sequence[Path] = (),
        check: Callable[[], dict[str, str]] = dict,
    ) -> list[Episode]:
        """Write all episodes at `poses`. Those of `earlier` recordings or tries are not run again.

        `check` is called after each episode, and raises if the policy's files have changed.
        It returns the checksums of any more that the policy has loaded.
        """
        renderer = gl_renderer_name() if self.renderer else None
        series = _series(provenance, renderer)
        journal = Journal(path, series, earlier)
        wanted = [(pose, number) for pose in poses for number in range(self._trial.episodes)]
        todo = [(pose, n) for pose, n in wanted if (pose.name, n) not in journal.episodes]
        if len(todo) < len(wanted):
            print(f"resuming with {len(todo)} of {len(wanted)} episodes left", file=sys.stderr)
        for done, (pose, number) in enumerate(progress(todo, f"episodes of {path}")):
            try:
                episode = self._run_through_restarts(pose, number)
                imports = check()
            except BaseException as error:
                error.add_note(
                    f"This was episode {number} of the cell {pose.name}, in {path}. The "
                    f"{len(wanted) - len(todo) + done} finished of {len(wanted)} are kept."
                )
                raise
            journal.add(episode, imports)
        episodes = [journal.episodes[pose.name, number] for pose, number in wanted]
        about = {
            "policy": self._policy.identity,
            "renderer": renderer,
            "grasp_m": self.sim.description.grasp_m if self._policy.grasps_as_expert else None,
            "series": series,
            "provenance": provenance,
        }
        write_episodes(path, episodes, about)
        journal.discard()
        return episodes

    def _run_through_restarts(self, pose: Pose, number: int) -> Episode:
        """Begin the episode anew if a server drops it, since the server may have had a memory."""
        for _ in range(_RECONNECTIONS):
            try:
                return self.run(pose, number)
            except LostConnection as error:
                print(f"{error}. Starting the episode again.", file=sys.stderr)
        return self.run(pose, number)

    def run(self, pose: Pose, number: int) -> Episode:
        """Run an episode. Its start depends on the source of starts, `pose` and `number` alone."""
        sim, trial, policy = self.sim, self._trial, self._policy
        rng, stored = stream(trial.starts, pose.name, number), trial.starts == "libero"
        start = (
            stored_start(sim, pose.name, number) if stored else draw_start(sim, trial.layout, rng)
        )
        camera = pose.camera()
        believed = miscalibrated(camera, trial.disturbance, rng)
        senses = sensors(sim, self.renderer, camera, believed, policy.observes_as_libero)
        begin(sim, trial.layout, start, as_libero=stored)
        policy.reset(start_id(start))
        nudge = nudger(sim, trial.disturbance, rng)
        score, trace = run_episode(sim, partial(policy.act, senses), trial.rollout, nudge)
        return Episode(pose.name, number, start_id(start), score, trace)


def _series(provenance: Json, renderer: str | None) -> str:
    """Return a checksum of all that an episode depends on, apart from its pose and number."""
    settings = provenance["settings"]
    shared = settings | {"poses": None, "trial": settings["trial"] | {"episodes": None}}
    return checksum_of([causes(provenance) | {"settings": shared}, renderer])
