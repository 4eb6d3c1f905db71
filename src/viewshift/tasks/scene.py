"""A task's compiled model, for physics or for drawing, and its stored form."""

from dataclasses import dataclass
from pathlib import Path

import mujoco
import numpy as np

from viewshift.common.arrays import FloatArray
from viewshift.common.errors import ViewshiftError
from viewshift.common.store import Format, Json, replacing
from viewshift.tasks.description import Description

MODEL = Format("scene model", 2)


@dataclass(frozen=True)
class Scene:
    """A compiled model. The physics and visual models of one layout share their qpos."""

    model: mujoco.MjModel
    description: Description

    @property
    def rest_qpos(self) -> FloatArray:
        """Return the arm at home, and the objects of LIBERO's first stored start, settled."""
        joints = (self.model.joint(i).name for i in range(self.model.njnt))
        return np.concatenate([self.description.rest_qpos[name] for name in joints])

    def save(self, path: Path, provenance: Json) -> None:
        """Write the model with its manifest."""
        with replacing(path) as scratch:
            mujoco.mj_saveModel(self.model, str(scratch))
            # MuJoCo does not report a failed write.
            if scratch.stat().st_size != mujoco.mj_sizeModel(self.model):
                raise ViewshiftError(f"{path} could not be written whole. Is the disk full?")
        about = {"description": self.description.model_dump(), "mujoco": mujoco.__version__}
        MODEL.seal(path, about, provenance)

    @classmethod
    def load(cls, path: Path) -> "Scene":
        """Read what `save` wrote."""
        about = MODEL.check(path)["about"]
        if about["mujoco"] != mujoco.__version__:
            raise ViewshiftError(
                f"{path} was compiled by MuJoCo {about['mujoco']}, and {mujoco.__version__} is "
                "installed. Delete it and run again."
            )
        model = mujoco.MjModel.from_binary_path(str(path))
        return cls(model, Description.model_validate(about["description"]))
