"""A policy behind a server that speaks openpi's protocol for LIBERO.

The facts are from openpi at commit 15a9616: examples/libero/main.py, websocket_policy_server.py
and msgpack_numpy.py.
"""

import math
import os
import sys
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from typing import Any

import msgpack
import numpy as np
from PIL import Image as Picture
from websockets.exceptions import InvalidStatus, WebSocketException
from websockets.sync.client import ClientConnection, connect

from viewshift.common.arrays import FloatArray, Image
from viewshift.common.errors import LostConnection, ViewshiftError
from viewshift.evaluate.settings import External

_RETRY_S = 0.5


@contextmanager
def served_policy(entry: External) -> Iterator["ServedPolicy"]:
    """Yield the server's policy, and close its connection afterwards."""
    with ExitStack() as connections:
        yield ServedPolicy(entry, connections)


class ServedPolicy:
    """Has the interface of a user's class."""

    inputs = "image", "wrist_image", "eef_position", "eef_quaternion", "gripper_qpos", "instruction"
    output = "actions"

    def __init__(self, entry: External, connections: ExitStack) -> None:
        self._entry, self._connections = entry, connections
        self._name, self._size = f"the policy server at {entry.server}", entry.image_size
        self._headers = {}
        if variable := entry.api_key_variable:
            if variable not in os.environ:
                raise ViewshiftError(f"api_key_variable: ${variable} is not set")
            self._headers["Authorization"] = f"Api-Key {os.environ[variable]}"
        self._socket: ClientConnection | None = None
        self._metadata: str | None = None
        self.reset()

    def reset(self) -> None:
        """Connect, if need be. The protocol has no message for a new episode."""
        timeout_s = self._entry.timeout_s
        deadline, waiting = time.monotonic() + timeout_s, False
        while not self._socket:
            try:
                self._connect()
            except (OSError, WebSocketException, LostConnection) as error:
                fault = f"no connection to {self._name} ({error})"
                # A proxy answers with 5xx while its server restarts. Other refusals are final.
                if isinstance(error, InvalidStatus) and error.response.status_code < 500:
                    raise ViewshiftError(fault) from error
                if time.monotonic() > deadline:
                    raise ViewshiftError(f"{fault} within timeout_s, {timeout_s:g} s") from error
                if not waiting:
                    print(f"{fault}. Waiting up to {timeout_s:g} s for it.", file=sys.stderr)
                waiting = True
                time.sleep(_RETRY_S)

    def _connect(self) -> None:
        self._connections.close()
        # The server answers no pings while it computes, so only timeout_s may end the wait.
        connection = connect(
            str(self._entry.server),
            additional_headers=self._headers,
            compression=None,
            max_size=None,
            proxy=None,
            ping_interval=None,
            open_timeout=self._entry.timeout_s,
            close_timeout=1,
        )
        self._socket = self._connections.enter_context(connection)
        metadata = repr(self._exchange(None))
        if self._metadata not in (None, metadata):
            raise ViewshiftError(
                f"{self._name} came back with other metadata: {metadata:.200}. "
                "If its model has changed, change `version`. If not, run again."
            )
        self._metadata = metadata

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
        match self._exchange(msgpack.packb(request, default=_encode)):
            case {"actions": actions}:
                return actions
            case other:
                raise ViewshiftError(f'{self._name} answered without "actions": {other!r:.200}')

    def _frame(self, upright: Image) -> Image:
        # openpi turns LIBERO's bottom-up frames by 180°, which leaves them upright but mirrored.
        mirrored = Picture.fromarray(upright[:, ::-1])
        return np.asarray(mirrored.resize((self._size, self._size), Picture.Resampling.BILINEAR))

    def _exchange(self, request: bytes | None) -> Any:
        assert self._socket
        try:
            if request:
                self._socket.send(request)
            message = self._socket.recv(self._entry.timeout_s)
        except TimeoutError as error:
            raise ViewshiftError(
                f"{self._name} did not answer within timeout_s, {self._entry.timeout_s:g} s"
            ) from error
        except (OSError, WebSocketException) as error:
            self._socket = None
            raise LostConnection(f"no connection to {self._name}: {error}") from error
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
