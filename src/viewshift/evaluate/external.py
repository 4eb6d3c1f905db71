"""Run a policy of the user's, and hold it to its interface. docs/your-policy.md describes that."""

import random
import sys
from collections.abc import Callable
from contextlib import AbstractContextManager, nullcontext
from pathlib import Path
from typing import Any

import numpy as np
from PIL import Image as Picture

from viewshift.common.arrays import FloatArray
from viewshift.common.errors import ViewshiftError
from viewshift.common.seeds import stream
from viewshift.common.settings import unknown
from viewshift.common.store import Json, checksum_of, replacing
from viewshift.env.inputs import NEEDS
from viewshift.env.servo import FARTHEST_M
from viewshift.evaluate.plans import Actions, Chunk, Plan
from viewshift.evaluate.records import Score
from viewshift.evaluate.sensors import Sensors
from viewshift.evaluate.server import Server
from viewshift.geometry.arena import Arena

_WIDTHS = {"targets": 4, "actions": 7, "absolute_actions": 7}
_LARGEST_ACTION = 20
"""Beyond this, an answer is in other units. A high gain gives less, and LIBERO clips that."""
_UNITS = {
    "targets": "Targets are positions in the world frame, in metres",
    "actions": "Actions run from −1 to 1, and a move of 1 is 5 cm",
    "absolute_actions": "Absolute actions are in the world frame, in metres and radians",
}


class ExternalPolicy:
    """Gives `policy` the inputs that it declares and no others, and checks what comes back.

    With `frames_to`, it keeps a picture there of each frame that the policy gets.
    """

    observes_as_libero = True
    grasps_as_expert = False

    def __init__(
        self,
        policy: Any,
        name: str,
        replan_steps: int | None,
        seed: int,
        about: Json,
        arena: Arena,
        running: Callable[[], AbstractContextManager[None]] = nullcontext,
        frames_to: Path | None = None,
    ) -> None:
        self._frames_to, self._queries = frames_to, 0
        self._server = policy if isinstance(policy, Server) else None
        self._surface_m = arena.surface_m
        self._running, self._rows, self._odd_rows = running, 0, 0
        self._policy, self._name, self._replan_steps, self._seed = policy, name, replan_steps, seed
        if lacking := [a for a in ("inputs", "output", "reset", "act") if not hasattr(policy, a)]:
            raise ViewshiftError(f"{name} lacks {', '.join(lacking)}")
        self.inputs = [policy.inputs] if isinstance(policy.inputs, str) else list(policy.inputs)
        for what, given, known in (
            ("input", self.inputs, NEEDS),
            ("output", [policy.output], _WIDTHS),
        ):
            for value in given:
                if value not in known:
                    raise ViewshiftError(f"{name}: {unknown(what, str(value), known)}")
        needs = ["nothing", *(need for key, need in NEEDS.items() if key in self.inputs)][-1]
        self.identity: Json = {
            "sha256": checksum_of(about),
            "about": about | {"needs": needs, "inputs": self.inputs, "output": policy.output},
        }

    def reset(self, start_id: str, start_number: int = 0) -> None:
        """Seed the global generators, so that an episode is the same alone and after others."""
        seed = int(stream("policy", self._seed, start_id).integers(2**31))
        random.seed(seed)
        np.random.seed(seed)
        if torch := sys.modules.get("torch"):
            torch.manual_seed(seed)
        self._queries = 0
        if self._server:
            self._server.start_number = start_number
        with self._running():
            self._policy.reset()

    def finish(self, score: Score) -> None:
        """Tell a server how the episode ended."""
        if self._server:
            self._server.finish(score)

    def act(self, sensors: Sensors) -> Plan:
        """Return the first `replan_steps` rows of the policy's answer."""
        observation = {name: sensors[name]() for name in self.inputs}
        for name in (name for name in self.inputs if NEEDS[name] == "image"):
            if self._server:
                observation[name] = self._server.frame(observation[name])
            if self._frames_to:
                with replacing(self._frames_to / f"{self._queries:04d}_{name}.png") as scratch:
                    Picture.fromarray(observation[name]).save(scratch, compress_level=1)
        self._queries += 1
        with self._running():
            try:
                answer = self._policy.act(observation)
            except KeyError as error:
                for name in NEEDS:
                    if name not in observation and error.args == (name,):
                        error.add_note(f'To be given "{name}", list it in the policy\'s `inputs`.')
                raise
        output, least = self._policy.output, self._replan_steps or 1
        wanted = f"{self._name} must give {output} of shape (n, {_WIDTHS[output]}) with n ≥ {least}"
        try:
            rows = np.array(answer, np.float64, ndmin=2)
        except (TypeError, ValueError) as error:
            raise ViewshiftError(f"{wanted}, and gave {answer!r:.200} ({error})") from error
        if rows.shape[1:] != (_WIDTHS[output],) or len(rows) < least:
            raise ViewshiftError(f"{wanted}, and gave shape {np.shape(answer)}")
        rows = rows[: self._replan_steps]
        if not np.isfinite(rows).all():
            raise ViewshiftError(f"{self._name} gave {output} that are not finite")
        self._check_units(rows)
        if output == "targets":
            return Chunk(rows[:, :3], rows[:, 3] > 0)
        return Actions(rows, absolute=output == "absolute_actions")

    def doubt(self) -> str | None:
        """Return a likely cause of failure, if most of the answers so far were out of range."""
        if self._odd_rows <= self._rows / 2:
            return None
        output, share = self._policy.output, self._odd_rows / self._rows
        fault = "were clipped" if output == "actions" else "lay below the work surface"
        return f"{share:.0%} of the {output} of {self._name} {fault}. {_UNITS[output]}."

    def _check_units(self, rows: FloatArray) -> None:
        # Only the sign of the gripper's number counts.
        output, sizes = self._policy.output, np.abs(rows[:, :-1]).max(axis=1)
        if output == "absolute_actions":
            sizes = np.abs(rows[:, :3]).max(axis=1)
        if sizes.max() > (_LARGEST_ACTION if output == "actions" else FARTHEST_M):
            row = ", ".join(f"{value:.4g}" for value in rows[sizes.argmax()])
            raise ViewshiftError(f"{self._name} gave {output} of [{row}]. {_UNITS[output]}.")
        odd = sizes > 1 if output == "actions" else rows[:, 2] < self._surface_m
        self._rows, self._odd_rows = self._rows + len(rows), self._odd_rows + int(odd.sum())
