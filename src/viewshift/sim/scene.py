"""The stored forms of a scene: its MJCF source, its physics model and its visual models."""

from dataclasses import dataclass
from pathlib import Path

import mujoco

from viewshift.common.errors import ViewshiftError
from viewshift.common.settings import Settings
from viewshift.common.store import Format, Json, replacing
from viewshift.sim.rim import RIM_GRASP_M

MODEL = Format("scene model", 1)


class Description(Settings):
    """What the stages need to know about a task, beyond its MuJoCo model."""

    instruction: str
    bowl_body: str
    plate_body: str
    clutter_bodies: tuple[str, ...]
    rest_qpos: dict[str, tuple[float, ...]]
    """By joint: the arm at home, and the objects of LIBERO's first stored start, settled."""
    grasp_m: tuple[float, float, float] = RIM_GRASP_M
    """From the bowl's origin to where the expert grips it."""
    fixture_bodies: tuple[str, ...] = ()
    """The clutter that LIBERO places in the model, so that no state says where it is."""
    stored_starts: tuple[tuple[float, ...], ...] = ()
    """LIBERO's own, as qpos of the full scene."""
    titles: tuple[str, ...] = ()
    """What a demo file may call the task: its name, and the instruction in its BDDL file."""


@dataclass(frozen=True)
class Scene:
    """A compiled model. The physics and visual models of one layout share their qpos."""

    model: mujoco.MjModel
    description: Description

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
