"""Run a policy of the user's, and hold it to its interface. docs/your-policy.md describes that."""

import random
import sys
from collections.abc import Callable
from contextlib import AbstractContextManager, nullcontext
from typing import Any

import numpy as np

from viewshift.common.arrays import FloatArray
from viewshift.common.errors import ViewshiftError
from viewshift.common.seeds import stream
from viewshift.common.settings import unknown
from viewshift.common.store import Json, checksum_of
from viewshift.env.inputs import NEEDS
from viewshift.env.servo import FARTHEST_M
from viewshift.evaluate.plans import Actions, Chunk, Plan
from viewshift.evaluate.sensors import Sensors
from viewshift.geometry.arena import Arena

_WIDTHS = {"targets": 4, "actions": 7}
_LARGEST_ACTION = 20
"""Beyond this, an answer is in other units. A high gain gives less, and LIBERO clips that."""
_UNITS = {
    "targets": "Targets are positions in the world frame, in metres",
    "actions": "Actions run from −1 to 1, and a move of 1 is 5 cm",
}


class ExternalPolicy:
    """Gives `policy` the inputs that it declares and no others, and checks what comes back."""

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
    ) -> None:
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

    def reset(self, start_id: str) -> None:
        """Seed the global generators, so that an episode is the same alone and after others."""
        seed = int(stream("policy", self._seed, start_id).integers(2**31))
        random.seed(seed)
        np.random.seed(seed)
        if torch := sys.modules.get("torch"):
            torch.manual_seed(seed)
        with self._running():
            self._policy.reset()

    def act(self, sensors: Sensors) -> Plan:
        """Return the first `replan_steps` rows of the policy's answer."""
        observation = {name: sensors[name]() for name in self.inputs}
        with self._running():
            answer = self._policy.act(observation)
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
        return Actions(rows) if output == "actions" else Chunk(rows[:, :3], rows[:, 3] > 0)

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
        if sizes.max() > (_LARGEST_ACTION if output == "actions" else FARTHEST_M):
            row = ", ".join(f"{value:.4g}" for value in rows[sizes.argmax()])
            raise ViewshiftError(f"{self._name} gave {output} of [{row}]. {_UNITS[output]}.")
        odd = sizes > 1 if output == "actions" else rows[:, 2] < self._surface_m
        self._rows, self._odd_rows = self._rows + len(rows), self._odd_rows + int(odd.sum())
