"""A policy behind one of vla-eval's model servers.

The facts are from vla-eval 0.8.0: its protocol, its server and its LIBERO benchmark. Its own client
is not used, since that reconnects within an episode and goes on without starting it anew.
"""

import itertools
import time
from contextlib import ExitStack, suppress
from typing import Any

import mujoco
import numpy as np

from viewshift.common.arrays import Image
from viewshift.common.errors import LostConnection, ViewshiftError
from viewshift.common.store import Json
from viewshift.evaluate.records import Score
from viewshift.evaluate.server import Server
from viewshift.evaluate.settings import External, Trial
from viewshift.geometry.turns import robot_state

_PROTOCOL_VERSION = 1
_SWITCHES = "send_wrist_image", "send_state", "quat_no_antipodal", "absolute_action"
_READINGS = "eef_position", "eef_quaternion", "gripper_qpos"


class VlaEvalServer(Server):
    """It is asked at every step, and keeps its own chunks of actions."""

    def __init__(self, entry: External, connections: ExitStack, trial: Trial) -> None:
        self._trial, self._numbers = trial, itertools.count(1)
        super().__init__(entry, connections)

    def frame(self, upright: Image) -> Image:
        return np.ascontiguousarray(upright[:, ::-1])

    def reset(self) -> None:
        super().reset()
        self._began_s: float | None = None

    def act(self, observation: dict[str, Any]) -> Any:
        if self._began_s is None:
            self._began_s, task = time.monotonic(), self._trial.task
            about = {
                "name": observation["instruction"],
                "suite": task.suite,
                "task_id": task.number,
            }
            self._tell("episode_start", {"task": about | {"episode_idx": self.start_number}})
        self._tell("observation", self._request(observation))
        answer = self._answer("action")
        given = answer.get("actions", answer.get("action"))
        try:
            action = np.array(given, np.float64).reshape(7)
        except (TypeError, ValueError):
            raise ViewshiftError(
                f'{self.name} must answer with 7 numbers as "actions", and gave {answer!r:.200}'
            ) from None
        if not np.isnan(action[6]):
            action[6] = -1 if action[6] < 0 else 1
        return action

    def finish(self, score: Score) -> None:
        elapsed_s = round(time.monotonic() - (self._began_s or 0), 3)
        result = {"metrics": {"success": score.outcome == "place"}, "steps": score.steps}
        # The episode stands, though the server may be gone.
        with suppress(LostConnection):
            self._tell("episode_end", result | {"elapsed_sec": elapsed_s})

    def _request(self, observation: dict[str, Any]) -> Json:
        images = {"agentview": observation["image"]}
        request = {"images": images, "task_description": observation["instruction"]}
        if self._on["send_wrist_image"]:
            images["wrist"] = observation["wrist_image"]
        if self._on["send_state"]:
            position, quaternion, fingers = (observation[name] for name in _READINGS)
            shortest = not self._on["quat_no_antipodal"]
            request["states"] = robot_state(position, quaternion, fingers, shortest)
            grip, turn = observation["controller_pose"], np.zeros(4)
            mujoco.mju_mat2Quat(turn, grip[:3, :3].ravel())
            own = robot_state(grip[:3, 3], np.roll(turn, -1), fingers, shortest=True)
            request["controller_states"] = own.astype(np.float32)
        return request

    def _greet(self) -> Any:
        self._tell("hello", {"protocol_version": _PROTOCOL_VERSION})
        hello = self._answer("hello")
        if (version := hello.get("protocol_version")) != _PROTOCOL_VERSION:
            raise ViewshiftError(f"{self.name} speaks version {version} of its protocol, and not 1")
        asked = (hello.get("observation_params") or {}) | self._entry.observation_params
        self._honour({name: value for name, value in asked.items() if value is not None})
        return hello

    def _honour(self, asked: Json) -> None:
        """Take up the switches. What the rows of a table share must be as asked already."""
        trial, self._on = self._trial, {name: bool(asked.get(name)) for name in _SWITCHES}
        shared = {
            "env_seed" if "env_seed" in asked else "seed": (
                "task.fixture_seed",
                trial.fixture_seed,
            ),
            "num_steps_wait": ("the layout's settle_steps", trial.layout.settle_steps),
            "max_steps": ("rollout.max_steps", trial.rollout.max_steps),
            "suite": ("the task's suite", trial.task.suite),
        }
        # Beside `env_seed`, `seed` has no effect in vla-eval's own benchmark.
        strange = sorted(asked.keys() - {*_SWITCHES, *shared, "seed"})
        faults = {name: f"{name}, which LIBERO does not have" for name in strange}
        for name, (setting, value) in shared.items():
            if asked.get(name, value) != value:
                faults[name] = f"{name} {asked[name]}, and {setting} is {value}"
        if faults:
            raise ViewshiftError(
                "".join(f"{self.name} asks for {fault}.\n" for fault in faults.values())
                + "Change a setting to match, or drop a request with `null` in the policy's "
                "`observation_params`. For `viewshift eval`, that is --set "
                f"policy.observation_params.{min(faults)}=null"
            )
        state = [*_READINGS, "controller_pose"] * self._on["send_state"]
        self.inputs = [
            "image",
            "instruction",
            *["wrist_image"] * self._on["send_wrist_image"],
            *state,
        ]
        self.output = "absolute_actions" if self._on["absolute_action"] else "actions"

    def _tell(self, kind: str, payload: Json) -> None:
        number = next(self._numbers)
        self._send({"type": kind, "payload": payload, "seq": number, "timestamp": time.time()})
        self._asked = number

    def _answer(self, kind: str) -> Json:
        match self._receive():
            case {"type": "error", "payload": {"error": cause}}:
                raise ViewshiftError(f"{self.name} failed:\n{cause}")
            case {"type": given, "payload": dict(payload), "seq": self._asked} if given == kind:
                return payload
            case other:
                hint = " If it is openpi's, set `protocol` to openpi (--protocol)." * (
                    kind == "hello"
                )
                raise ViewshiftError(
                    f"{self.name} sent {other!r:.200} in place of its {kind}.{hint}"
                )

    def _encode(self, array: Any) -> Json:
        fields = {"data": array.tobytes(), "dtype": array.dtype.str, "shape": array.shape}
        return {"__ndarray__": True, **fields}

    def _decode(self, fields: dict[Any, Any]) -> Any:
        if "__ndarray__" in fields:
            return np.frombuffer(fields["data"], fields["dtype"]).reshape(fields["shape"])
        return fields
