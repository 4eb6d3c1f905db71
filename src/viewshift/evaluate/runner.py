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
        self._shapes = {node.name: node.shape for node in self._session.get_inputs()}
        self._outputs = [node.name for node in self._session.get_outputs()]
        self.inputs = [name for name in self._shapes if name != "memory"]
        self.reset()

    def reset(self) -> None:
        """Forget the last episode."""
        shape = self._shapes.get("memory")
        self._memory = {"memory": np.zeros(shape, np.float32)} if shape else {}

    def act(self, sensors: Sensors) -> Chunk:
        """Return the policy's next targets."""
        feed = {
            name: np.asarray(sensors[name](), np.uint8 if name == "image" else np.float32)[None]
            for name in self.inputs
        }
        answer = dict(zip(self._outputs, self._session.run(None, feed | self._memory), strict=True))
        if not all(np.isfinite(values).all() for values in answer.values()):
            raise ViewshiftError(f"{self._path} predicts values that are not finite")
        self._memory = {name: answer[f"next_{name}"] for name in self._memory}
        return Chunk(answer["targets"][0].astype(np.float64), answer["close"][0] > 0)
