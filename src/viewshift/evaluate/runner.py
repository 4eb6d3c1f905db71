"""Run an exported policy, giving it the inputs that it declares and no others."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import onnxruntime

from viewshift.common.arrays import BoolArray, FloatArray
from viewshift.common.errors import ViewshiftError
from viewshift.common.formats import POLICY

Sensors = Mapping[str, Callable[[], Any]]
"""How to read each input. An input that nobody asks for, such as a frame, is never computed."""


@dataclass(frozen=True)
class Chunk:
    """(n, 3) world positions to visit in turn, and whether to close the gripper on each leg."""

    targets: FloatArray
    close: BoolArray


class GraphPolicy:
    """An ONNX graph on one thread, so that its answers don't depend on the number of cores."""

    def __init__(self, path: Path) -> None:
        self._path = path
        self.manifest = POLICY.check(path)
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1
        self._session = onnxruntime.InferenceSession(path, options, ["CPUExecutionProvider"])
        self.inputs = [node.name for node in self._session.get_inputs()]

    def act(self, sensors: Sensors) -> Chunk:
        """Return the policy's next targets."""
        feed = {
            name: np.asarray(sensors[name](), np.uint8 if name == "image" else np.float32)[None]
            for name in self.inputs
        }
        targets, close = self._session.run(["targets", "close"], feed)
        if not (np.isfinite(targets).all() and np.isfinite(close).all()):
            raise ViewshiftError(f"{self._path} predicts values that are not finite")
        return Chunk(targets[0].astype(np.float64), close[0] > 0)
