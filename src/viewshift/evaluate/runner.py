"""Run an exported policy, giving it the inputs that it declares and no others."""

import json
from pathlib import Path

import mujoco
import numpy as np
import onnxruntime

from viewshift.common.errors import ViewshiftError
from viewshift.common.formats import POLICY
from viewshift.evaluate.plans import Chunk
from viewshift.evaluate.records import Score
from viewshift.evaluate.sensors import Sensors
from viewshift.render.settings import Look


class GraphPolicy:
    """An ONNX graph on one thread, so that its answers don't depend on the number of cores."""

    observes_as_libero = False

    def __init__(self, path: Path, render: Look | None) -> None:
        self._path = path
        manifest = POLICY.check(path)
        self.identity = {key: manifest[key] for key in ("sha256", "about")}
        data = manifest["about"]["data"]
        is_papers = manifest["about"]["network"].get("head") not in ("follow", "act")
        self.grasps_as_expert: bool = is_papers and data["source"] == "scripted expert"
        given = [("mujoco", data["mujoco"], mujoco.__version__)]
        if render:
            given.append(("resolution", data["render"]["resolution"], render.resolution))
        for key, trained, here in given:
            if trained != here:
                raise ViewshiftError(
                    f"{path} was trained with {key} {trained}, and can't be evaluated with {here}."
                )
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1
        self._session = onnxruntime.InferenceSession(path, options, ["CPUExecutionProvider"])
        self._shapes = {node.name: node.shape for node in self._session.get_inputs()}
        self._outputs = [node.name for node in self._session.get_outputs()]
        self._embeddings = self._session.get_modelmeta().custom_metadata_map
        self.inputs = [name for name in self._shapes if name != "memory"]
        self.reset()

    def reset(self, start_id: str = "", start_number: int = 0) -> None:
        """Forget the last episode."""
        shape = self._shapes.get("memory")
        self._memory = {"memory": np.zeros(shape, np.float32)} if shape else {}

    def finish(self, score: Score) -> None:
        """Do nothing."""

    def act(self, sensors: Sensors) -> Chunk:
        """Return the policy's next targets."""
        seen = {name: sensors[name]() for name in self.inputs}
        if text := seen.get("instruction"):
            seen["instruction"] = json.loads(self._embeddings[text])
        feed = {
            k: np.asarray(v, np.uint8 if k == "image" else np.float32)[None]
            for k, v in seen.items()
        }
        answer = dict(zip(self._outputs, self._session.run(None, feed | self._memory), strict=True))
        if not all(np.isfinite(values).all() for values in answer.values()):
            raise ViewshiftError(f"{self._path} predicts values that are not finite")
        self._memory = {name: answer[f"next_{name}"] for name in self._memory}
        turns_deg = answer["turns_deg"][0] if "turns_deg" in answer else None
        return Chunk(answer["targets"][0].astype(np.float64), answer["close"][0] > 0, turns_deg)
