"""A policy behind a server that speaks openpi's protocol for LIBERO.

The facts are from openpi at commit 15a9616: examples/libero/main.py, websocket_policy_server.py
and msgpack_numpy.py.
"""

import math
import os
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import msgpack
import numpy as np
from PIL import Image as Picture
from websockets.exceptions import WebSocketException
from websockets.sync.client import ClientConnection, connect

from viewshift.common.arrays import FloatArray, Image
from viewshift.common.errors import ViewshiftError
from viewshift.evaluate.settings import External


@contextmanager
def served_policy(entry: External) -> Iterator["ServedPolicy"]:
    """Yield the server's policy. Whatever goes wrong with the server stops the job."""
    headers = {}
    if variable := entry.api_key_variable:
        if variable not in os.environ:
            raise ViewshiftError(f"api_key_variable: ${variable} is not set")
        headers["Authorization"] = f"Api-Key {os.environ[variable]}"
    server = f"the policy server at {entry.server}"
    try:
        # The server answers no pings while it computes, so only timeout_s may end the wait.
        with connect(
            str(entry.server),
            additional_headers=headers,
            compression=None,
            max_size=None,
            proxy=None,
            ping_interval=None,
            open_timeout=entry.timeout_s,
            close_timeout=1,
        ) as socket:
            yield ServedPolicy(socket, server, entry.timeout_s, entry.image_size)
    except TimeoutError as error:
        raise ViewshiftError(
            f"{server} did not answer within timeout_s, {entry.timeout_s:g} s"
        ) from error
    except (OSError, WebSocketException) as error:
        raise ViewshiftError(f"no connection to {server}: {error}") from error


class ServedPolicy:
    """Has the interface of a user's class."""

    inputs = "image", "wrist_image", "eef_position", "eef_quaternion", "gripper_qpos", "instruction"
    output = "actions"

    def __init__(self, socket: ClientConnection, name: str, timeout_s: float, size: int) -> None:
        self._socket, self._name, self._timeout_s, self._size = socket, name, timeout_s, size
        self._receive()  # The server's metadata.

    def reset(self) -> None:
        """Do nothing: the protocol has no message for this."""

    def act(self, observation: dict[str, Any]) -> Any:
        """Return the server's actions."""
        turn = _axis_angle(observation["eef_quaternion"])
        request = {
            "observation/image": self._frame(observation["image"]),
            "observation/wrist_image": self._frame(observation["wrist_image"]),
            "observation/state": np.concatenate(
                [observation["eef_position"], turn, observation["gripper_qpos"]]
            ),
            "prompt": observation["instruction"],
        }
        self._socket.send(msgpack.packb(request, default=_encode))
        match self._receive():
            case {"actions": actions}:
                return actions
            case other:
                raise ViewshiftError(f'{self._name} answered without "actions": {other!r:.200}')

    def _frame(self, upright: Image) -> Image:
        # openpi turns LIBERO's bottom-up frames by 180°, which leaves them upright but mirrored.
        mirrored = Picture.fromarray(upright[:, ::-1])
        return np.asarray(mirrored.resize((self._size, self._size), Picture.Resampling.BILINEAR))

    def _receive(self) -> Any:
        message = self._socket.recv(self._timeout_s)
        if isinstance(message, str):
            raise ViewshiftError(f"{self._name} failed:\n{message}")
        try:
            return msgpack.unpackb(message, object_hook=_decode)
        except (ValueError, TypeError, KeyError) as error:
            raise ViewshiftError(f"{self._name} sent an unreadable message: {error!r}") from error


def _axis_angle(quaternion: FloatArray) -> FloatArray:
    """Return robosuite's form. Its angle runs to 2π, where SciPy's would jump at the home pose."""
    sine = math.hypot(*quaternion[:3])
    return quaternion[:3] * (2 * math.atan2(sine, quaternion[3]) / sine if sine else 0)


def _encode(array: Any) -> dict[bytes, Any]:
    fields = {b"data": array.tobytes(), b"dtype": array.dtype.str, b"shape": array.shape}
    return {b"__ndarray__": True, **fields}


def _decode(fields: dict[Any, Any]) -> Any:
    if b"__ndarray__" in fields:
        return np.frombuffer(fields[b"data"], fields[b"dtype"]).reshape(fields[b"shape"])
    return fields[b"data"] if b"__npgeneric__" in fields else fields
