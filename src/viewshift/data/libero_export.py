"""Write takes as LIBERO's HDF5 demo files, one for each task."""

import json
from collections.abc import Iterable
from itertools import groupby
from pathlib import Path
from xml.etree import ElementTree

import h5py
import numpy as np

from viewshift.data.hdf5 import writing
from viewshift.data.movies import CONTROL_HZ
from viewshift.data.takes import Take
from viewshift.sim.buffers import ARM
from viewshift.tasks.assets import ROBOT, asset_folder, robosuite_folder

_CAMERAS = "agentview", "eye_in_hand"
_BOTTOM_UP = 0


def write_libero(folder: Path, takes: Iterable[Take]) -> None:
    """Write `folder/SUITE/TASK_demo.hdf5`, as LIBERO's own data sets are laid out."""
    for task, own in groupby(takes, lambda take: take.task):
        with writing(folder / task.suite / f"{task.name}_demo.hdf5") as file:
            data, total = file.create_group("data"), 0
            for number, take in enumerate(own):
                _write_take(data.create_group(f"demo_{number}"), take)
                total += len(take)
            bddl_file = f"libero/libero/bddl_files/{task.suite}/{task.name}.bddl"
            arguments = {"bddl_file_name": bddl_file, "control_freq": CONTROL_HZ}
            data.attrs.update(
                bddl_file_name=bddl_file,
                problem_info=json.dumps({"language_instruction": task.instruction}),
                env_args=json.dumps({"type": 1, "bddl_file": bddl_file, "env_kwargs": arguments}),
                macros_image_convention="opengl",
                num_demos=len(data),
                total=total,
            )


def _write_take(group: h5py.Group, take: Take) -> None:
    states, robot, last = take.flat_states, take.robot_states, np.arange(len(take))[::-1] == 0
    group.attrs.update(num_samples=len(take), init_state=states[0], model_file=_model_file(take))
    columns = {
        "actions": take.actions,
        "states": states,
        "robot_states": np.c_[robot[:, 6:], robot[:, :3], take.quaternions],
        "rewards": last.astype(np.uint8),
        "dones": last.astype(np.uint8),
        "obs/ee_pos": robot[:, :3],
        "obs/ee_ori": robot[:, 3:6],
        "obs/ee_states": robot[:, :6],
        "obs/gripper_states": robot[:, 6:],
        "obs/joint_states": take.qpos[:, :ARM],
    }
    group.update(columns)
    for name, cameras in zip(_CAMERAS, take.cameras, strict=True):
        group.create_group(f"cameras/{name}").update(take.calibration(cameras, _BOTTOM_UP))
        stored = group.create_dataset(f"obs/{name}_rgb", (len(take), *take.size, 3), np.uint8)
        for step, frame in enumerate(take.frames(cameras, _BOTTOM_UP)):
            stored[step] = frame


def _model_file(take: Take) -> str:
    """Return the MJCF with the demo's fixtures, and with this machine's meshes and textures."""
    mjcf, fixtures = ElementTree.parse(take.stage.source).getroot(), take.demo.fixtures
    for element in mjcf.iterfind("asset/*[@file]"):
        # robosuite takes whatever follows its own name in a path to be within its package.
        name = element.attrib["file"]
        root = robosuite_folder() if name.startswith(ROBOT) else asset_folder()
        element.set("file", str(root / name.removeprefix(ROBOT)))
    bodies = take.stage.scene.description.fixture_bodies
    for name, pose in zip(bodies, [] if fixtures is None else fixtures.tolist(), strict=False):
        [body] = mjcf.iterfind(f"worldbody/body[@name='{name}']")
        body.attrib |= {"pos": " ".join(map(repr, pose[:3])), "quat": " ".join(map(repr, pose[3:]))}
    return ElementTree.tostring(mjcf, encoding="unicode")
