"""A policy behind a server that speaks openpi's protocol for LIBERO.

The facts are from openpi at commit 15a9616: examples/libero/main.py, websocket_policy_server.py
and msgpack_numpy.py.
"""

from typing import Any

import numpy as np
from PIL import Image as Picture
from PIL import ImageOps

from viewshift.common.arrays import Image
from viewshift.common.errors import ViewshiftError
from viewshift.evaluate.records import Score
from viewshift.evaluate.server import Server
from viewshift.geometry.turns import robot_state

_READINGS = "eef_position", "eef_quaternion", "gripper_qpos"


class OpenpiServer(Server):
    """Its protocol has no message for the start or the end of an episode."""

    inputs = "image", "wrist_image", *_READINGS, "instruction"

    def frame(self, upright: Image) -> Image:
        # openpi turns LIBERO's bottom-up frames by 180°, which leaves them upright but mirrored.
        mirrored, side = Picture.fromarray(upright[:, ::-1]), self._entry.image_size
        return np.asarray(ImageOps.pad(mirrored, (side, side), Picture.Resampling.BILINEAR))

    def act(self, observation: dict[str, Any]) -> Any:
        request = {
            "observation/image": observation["image"],
            "observation/wrist_image": observation["wrist_image"],
            "observation/state": robot_state(*(observation[name] for name in _READINGS)),
            "prompt": observation["instruction"],
        }
        self._send(request)
        match self._receive():
            case {"actions": actions}:
                return actions
            case other:
                raise ViewshiftError(f'{self.name} answered without "actions": {other!r:.200}')

    def finish(self, score: Score) -> None:
        pass

    def _greet(self) -> Any:
        return self._receive("If it is one of vla-eval's, set `protocol` to vla-eval (--protocol).")

    def _encode(self, array: Any) -> dict[bytes, Any]:
        fields = {b"data": array.tobytes(), b"dtype": array.dtype.str, b"shape": array.shape}
        return {b"__ndarray__": True, **fields}

    def _decode(self, fields: dict[Any, Any]) -> Any:
        if b"__ndarray__" in fields:
            return np.frombuffer(fields[b"data"], fields[b"dtype"]).reshape(fields[b"shape"])
        return fields[b"data"] if b"__npgeneric__" in fields else fields
