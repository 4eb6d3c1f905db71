"""Evaluate a policy at camera poses."""

import sys
import time
from collections.abc import Callable, Sequence
from functools import cached_property, partial
from pathlib import Path
from typing import Any, Protocol

import gymnasium
import numpy as np

from viewshift.common.errors import LostConnection
from viewshift.common.progress import progress
from viewshift.common.seeds import stream
from viewshift.common.store import Json, causes, checksum_of, content_of, read_manifest
from viewshift.data.rim import expert_grasp_m
from viewshift.env.environment import LiberoEnv
from viewshift.env.inputs import NEEDS
from viewshift.env.nudge import Nudge
from viewshift.env.starts import Start, draw_start, stored_starts
from viewshift.evaluate.calibration import miscalibrated
from viewshift.evaluate.episode import run_episode
from viewshift.evaluate.grips import grip_band
from viewshift.evaluate.journal import Journal
from viewshift.evaluate.plans import Plan
from viewshift.evaluate.records import Episode, Score, read_episodes, write_episodes
from viewshift.evaluate.sensors import Sensors, sensors
from viewshift.evaluate.settings import Trial
from viewshift.geometry.pose import Pose
from viewshift.render.settings import Look
from viewshift.tasks.scene import Scene

_RECONNECTIONS = 3
Watch = Callable[[Episode, float | None], None]
"""Is told of each episode, with its seconds if it was run just now."""


class Runner(Protocol):
    """A loaded policy of any kind."""

    inputs: list[str]
    identity: Json
    """`sha256`, which tells it from any other policy, and `about`, for the reports."""
    observes_as_libero: bool
    grasps_as_expert: bool

    def reset(self, start_id: str, start_number: int) -> None:
        """Forget the last episode. The number is that of a stored start, or else the episode's."""

    def finish(self, score: Score) -> None:
        """End an episode."""

    def act(self, sensors: Sensors) -> Plan:
        """Return what to do next."""


class Evaluator:
    """A policy in a scene. One that takes nothing from a camera opens no renderer."""

    def __init__(self, policy: Runner, physics: Path, source: Path | None, trial: Trial) -> None:
        self._policy, self._trial = policy, trial
        self._looks = any(NEEDS[name] != "nothing" for name in policy.inputs)
        self.env = LiberoEnv(
            Scene.load(physics),
            source,
            **(trial.render or Look()).model_dump(),
            settle_steps=trial.layout.settle_steps,
            as_libero=policy.observes_as_libero,
        )

    def record(
        self,
        path: Path,
        poses: list[Pose],
        provenance: Json,
        earlier: Sequence[Path] = (),
        check: Callable[[], dict[str, str]] = dict,
        plain: Path | None = None,
        watch: Watch | None = None,
    ) -> list[Episode]:
        """Write all episodes at `poses`. Those of `earlier` recordings or tries are not run again.

        `check` is called after each episode, and raises if the policy's files have changed.
        It returns the checksums of any more that the policy has loaded. A control has the same
        episodes as its `plain` recording if the policy does not take the withheld input.
        """
        renderer = self.env.sensors.renderer.name if self._looks else None
        series = _series(provenance, renderer, plain)
        journal = Journal(path, series, earlier)
        changed = "instruction" if self._trial.withheld == "object" else self._trial.withheld
        if idle := bool(plain) and changed not in self._policy.inputs:
            assert plain
            journal.episodes = {(e.cell, e.number): e for e in read_episodes(plain)[0]}
        wanted = [(pose, number) for pose in poses for number in range(self._trial.episodes)]
        todo = [(pose, n) for pose, n in wanted if (pose.name, n) not in journal.episodes]
        kept = [journal.episodes[p.name, n] for p, n in wanted if (p.name, n) in journal.episodes]
        if kept and not idle:
            print(f"resuming with {len(todo)} of {len(wanted)} episodes left", file=sys.stderr)
        for episode in kept if watch else ():
            watch(episode, None)  # type: ignore[misc]

        def rate() -> str:
            return f"{sum(e.score.outcome == 'place' for e in kept)} of {len(kept)} succeeded"

        for pose, number in todo if watch else progress(todo, f"episodes of {path}", status=rate):
            began_s = time.monotonic()
            try:
                episode = self._run_through_restarts(pose, number)
                imports = check()
            except BaseException as error:
                error.add_note(
                    f"This was episode {number} of the cell {pose.name}, in {path}. "
                    f"Episodes finished and kept: {len(kept)} of {len(wanted)}."
                )
                raise
            journal.add(episode, imports)
            kept.append(episode)
            if watch:
                watch(episode, time.monotonic() - began_s)
        episodes = [journal.episodes[pose.name, number] for pose, number in wanted]
        sim = self.env.sim
        about = {
            "policy": self._policy.identity,
            "renderer": renderer,
            "task": str(self.env.task),
            "predicates": self.env.predicates,
            "band": grip_band(sim),
            "grasp_m": expert_grasp_m(sim.description) if self._policy.grasps_as_expert else None,
            "idle": idle,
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
        trial, policy, upset = self._trial, self._policy, self._trial.disturbance
        rng = stream(trial.starts, pose.name, number)
        (start_number, start), camera = (
            self._start(pose, number, rng),
            pose.camera(self.env.task.arena),
        )
        senses = sensors(self.env, miscalibrated(camera, upset, rng), trial.withheld)
        env: gymnasium.Env[Any, Any] = self.env
        if upset.nudge_m:
            env = Nudge(env, upset.nudge_m, rng)
        env.reset(options={"start": start, "camera": pose})
        policy.reset(start.id, start_number)
        score, trace = run_episode(env, partial(policy.act, senses), trial.rollout)
        policy.finish(score)
        return Episode(pose.name, number, start.id, score, trace)

    def _start(self, pose: Pose, number: int, rng: np.random.Generator) -> tuple[int, Start]:
        """Draw a start, or take one of LIBERO's. Those of a moved camera begin anywhere."""
        if self._trial.starts != "libero":
            return number, draw_start(self.env.sim, self._trial.layout, rng)
        count, first = len(self._stored_starts), self._trial.first_start
        if first is None:
            anywhere = int(stream("stored starts", pose.name).integers(count))
            first = 0 if pose.name == "stock" else anywhere
        return (first + number) % count, self._stored_starts[(first + number) % count]

    @cached_property
    def _stored_starts(self) -> list[Start]:
        return stored_starts(self.env.sim, self._trial.fixture_seed)


def _series(provenance: Json, renderer: str | None, plain: Path | None) -> str:
    """Return a checksum of all that an episode depends on, apart from its pose and number."""
    settings = provenance["settings"]
    shared = settings | {"poses": None, "trial": settings["trial"] | {"episodes": None}}
    # A control's plain recording grows with the grid, and decides none of the episodes that run.
    spare = plain and content_of(read_manifest(plain))
    inputs = [content for content in provenance.get("inputs", ()) if content != spare]
    return checksum_of([causes(provenance) | {"settings": shared, "inputs": inputs}, renderer])
