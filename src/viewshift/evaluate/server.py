"""What the clients of both kinds of policy server share: a websocket that carries msgpack."""

import os
import sys
import time
from abc import ABC, abstractmethod
from collections.abc import Sequence
from contextlib import ExitStack, suppress
from typing import Any

import msgpack
from websockets.exceptions import InvalidStatus, WebSocketException
from websockets.sync.client import ClientConnection, connect

from viewshift.common.arrays import Image
from viewshift.common.errors import LostConnection, ViewshiftError
from viewshift.evaluate.records import Score
from viewshift.evaluate.settings import External

_RETRY_S, _PATIENCE_S = 0.5, 5


class Server(ABC):
    """Has the interface of a user's class. `connections` closes the socket in the end."""

    inputs: Sequence[str]
    output = "actions"

    def __init__(self, entry: External, connections: ExitStack) -> None:
        self._entry, self._connections = entry, connections
        self.name = f"the policy server at {entry.server}"
        self._headers = {}
        if variable := entry.api_key_variable:
            if variable not in os.environ:
                raise ViewshiftError(f"api_key_variable: ${variable} is not set")
            self._headers["Authorization"] = f"Api-Key {os.environ[variable]}"
        self._socket: ClientConnection | None = None
        self._metadata: str | None = None
        self.start_number = 0
        """Which of a task's starts the next episode has."""
        self.reset()

    @abstractmethod
    def frame(self, upright: Image) -> Image:
        """Return a frame as it is sent."""

    @abstractmethod
    def act(self, observation: dict[str, Any]) -> Any:
        """Return the server's actions. The frames have been through `frame`."""

    @abstractmethod
    def finish(self, score: Score) -> None:
        """End an episode."""

    def reset(self) -> None:
        """Connect, if need be."""
        timeout_s = self._entry.timeout_s
        deadline, waiting = time.monotonic() + timeout_s, False
        while not self._socket:
            try:
                self._connect()
            except (OSError, WebSocketException, LostConnection) as error:
                fault = f"no connection to {self.name} ({error})"
                # A proxy answers with 5xx while its server restarts. Other refusals are final.
                if isinstance(error, InvalidStatus) and error.response.status_code < 500:
                    raise ViewshiftError(fault) from error
                if time.monotonic() > deadline:
                    raise ViewshiftError(f"{fault} within timeout_s, {timeout_s:g} s") from error
                if not waiting:
                    print(f"{fault}. Waiting up to {timeout_s:g} s for it.", file=sys.stderr)
                waiting = True
                time.sleep(_RETRY_S)

    @abstractmethod
    def _greet(self) -> Any:
        """Return what the server says of itself."""

    @abstractmethod
    def _encode(self, array: Any) -> Any: ...

    @abstractmethod
    def _decode(self, fields: dict[Any, Any]) -> Any: ...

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
        metadata = repr(self._greet())
        if self._metadata not in (None, metadata):
            raise ViewshiftError(
                f"{self.name} came back with other metadata: {metadata:.200}. "
                "If its model has changed, change `version`. If not, run again."
            )
        self._metadata = metadata

    def _send(self, request: Any) -> None:
        assert self._socket
        try:
            self._socket.send(msgpack.packb(request, default=self._encode))
        except (OSError, WebSocketException) as error:
            raise self._lost(error) from error

    def _receive(self, hint: str = "") -> Any:
        """Return the next message. If it is slow to come, print the `hint` to why."""
        try:
            message = self._next_message(hint)
        except TimeoutError as error:
            late = f"{self.name} did not answer within timeout_s, {self._entry.timeout_s:g} s"
            raise ViewshiftError(f"{late}. {hint}" if hint else late) from error
        except (OSError, WebSocketException) as error:
            raise self._lost(error) from error
        if isinstance(message, str):
            raise ViewshiftError(f"{self.name} failed:\n{message}")
        try:
            return msgpack.unpackb(message, object_hook=self._decode)
        except (ValueError, TypeError, KeyError) as error:
            raise ViewshiftError(f"{self.name} sent an unreadable message: {error!r}") from error

    def _next_message(self, hint: str) -> str | bytes:
        assert self._socket
        timeout_s = self._entry.timeout_s
        if hint and timeout_s > _PATIENCE_S:
            with suppress(TimeoutError):
                return self._socket.recv(_PATIENCE_S)
            print(f"Waiting for {self.name} to answer. {hint}", file=sys.stderr)
            timeout_s -= _PATIENCE_S
        return self._socket.recv(timeout_s)

    def _lost(self, error: Exception) -> LostConnection:
        self._socket = None
        return LostConnection(f"no connection to {self.name}: {error}")
