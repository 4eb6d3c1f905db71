"""Run a policy of the user's, and hold it to its interface. docs/your-policy.md describes that."""

import hashlib
import json
import random
import sys
from typing import Any

import numpy as np

from viewshift.common.errors import ViewshiftError
from viewshift.common.seeds import stream
from viewshift.common.settings import unknown
from viewshift.common.store import Json
from viewshift.evaluate.plans import Actions, Chunk, Plan
from viewshift.evaluate.sensors import NEEDS, Sensors

_WIDTHS = {"targets": 4, "actions": 7}


class ExternalPolicy:
    """Gives `policy` the inputs that it declares and no others, and checks what comes back."""

    observes_as_libero = True
    grasps_as_expert = False

    def __init__(
        self, policy: Any, name: str, replan_steps: int | None, seed: int, about: Json
    ) -> None:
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
            "sha256": hashlib.sha256(json.dumps(about, sort_keys=True).encode()).hexdigest(),
            "about": about | {"needs": needs, "inputs": self.inputs, "output": policy.output},
        }

    def reset(self, start_id: str) -> None:
        """Seed the global generators, so that an episode is the same alone and after others."""
        seed = int(stream("policy", self._seed, start_id).integers(2**31))
        random.seed(seed)
        np.random.seed(seed)
        if torch := sys.modules.get("torch"):
            torch.manual_seed(seed)
        self._policy.reset()

    def act(self, sensors: Sensors) -> Plan:
        """Return the first `replan_steps` rows of the policy's answer."""
        answer = self._policy.act({name: sensors[name]() for name in self.inputs})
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
        return Actions(rows) if output == "actions" else Chunk(rows[:, :3], rows[:, 3] > 0)
