"""Demos in, and data sets out. benchmarks/lerobot_check.py runs LeRobot's own reader."""

import json

import av
import cv2
import h5py
import numpy as np
import pandas as pd
import pytest

import side_by_side as both
import viewshift
from viewshift.common.errors import ViewshiftError
from viewshift.data.libero_file import read_libero_demos
from viewshift.tasks.cache import compiled
from viewshift.tasks.stock import StockTask

STOVE = viewshift.TaskId.parse("libero_90/39")
LENS = {"width": 96, "height": 64, "fx": 70, "fy": 72, "cx": 51, "cy": 28, "k1": -0.2}


def decoded(path):
    with av.open(path) as film:
        return np.array([frame.to_ndarray(format="rgb24") for frame in film.decode(video=0)])


def test_both_forms_show_the_demos_and_replay_in_stock_libero(mine, stock_task):
    mine.set("grids.rig.poses", [{}, {"name": "side", "theta_deg": 20, "wrist_pan_deg": 9} | LENS])
    mine.set("datasets.rig", {"cameras": "rig", "demos": 2, "validation_demos": 1})
    mine.set("export.resolution", [64, 96])
    targets = "exports/fixed/rig/lerobot", "exports/fixed/rig/libero"
    mine.run(*targets)
    lerobot, libero = (mine.results / target for target in targets)
    file = libero / "libero_spatial" / f"{stock_task.name}_demo.hdf5"
    rows = pd.read_parquet(lerobot / "data")
    from libero.libero.envs import OffScreenRenderEnv

    stock = OffScreenRenderEnv(
        bddl_file_name=stock_task.bddl_file, camera_heights=64, camera_widths=96
    )
    blind = stock_task.make_env()
    with h5py.File(file) as stored:
        for number, demo in enumerate(stored["data"].values()):
            own = rows[rows.episode_index == number]
            actions = np.stack(own.action)
            np.testing.assert_allclose(actions, demo["actions"], atol=1e-6)
            np.testing.assert_allclose(
                np.stack(own["observation.state"])[:, :6], demo["obs/ee_states"], atol=1e-6
            )
            for key, name in ("image", "agentview"), ("image2", "eye_in_hand"):
                film = decoded(
                    lerobot / f"videos/observation.images.{key}/chunk-000/file-00{number}.mp4"
                )
                assert (
                    np.abs(film.astype(int) - demo[f"obs/{name}_rgb"][()][:, ::-1, ::-1]).mean() < 5
                )
            assert_cameras_fit(demo, own.iloc[0], number)
            both.begin_stock(blind, demo["states"][0], seed=0, settle_steps=0)
            assert [blind.step(action)[2] for action in actions][-1]
        # As LIBERO's own script does to replay a demo.
        demo = stored["data/demo_0"]
        stock.reset_from_xml_string(demo.attrs["model_file"])
        theirs = stock.set_init_state(demo["states"][30])
        for name, camera in zip(("agentview", "eye_in_hand"), both.STOCK_CAMERAS, strict=True):
            assert (
                np.abs(demo[f"obs/{name}_rgb"][30].astype(int) - theirs[f"{camera}_image"]).mean()
                < 1
            )
        assert demo["robot_states"][30][2:] == pytest.approx(
            [*theirs["robot0_eef_pos"], *theirs["robot0_eef_quat"]]
        )
    stock.close()

    statistics = json.loads((lerobot / "meta/stats.json").read_text())
    assert statistics["action"]["q90"] == pytest.approx(
        np.quantile(np.stack(rows.action), 0.9, axis=0)
    )
    assert rows["index"].tolist() == list(range(len(rows)))
    assert pd.read_csv(lerobot.with_suffix(".csv")).label.fillna("").tolist() == ["", "side"]
    again = read_libero_demos(
        file, compiled(viewshift.TaskId("libero_spatial", 0)).physics, "all", None, 5
    )
    assert [len(demo.qpos) for demo in again] == rows.groupby("episode_index").size().tolist()

    assert not mine.planned(*targets)
    mine.set("export.mirrored", False)
    assert mine.ran(*targets) == {"export_dataset"}
    upright = decoded(lerobot / "videos/observation.images.image2/chunk-000/file-001.mp4")
    assert np.abs(upright[:, :, ::-1].astype(int) - film).mean() < 5
    assert not list(lerobot.rglob("lerobot"))


def assert_cameras_fit(demo, row, number):
    """In each stored frame, the plate lies where that frame's camera projects it."""
    plate = np.array([demo["states"][0][38:41] + [0, 0, 0.005]])
    own = [
        demo[f"cameras/agentview/{key}"][0] for key in ("intrinsics", "extrinsics", "distortion")
    ]
    theirs = [
        row[f"camera.image.{key}"].astype(float)
        for key in ("intrinsics", "extrinsics", "distortion")
    ]
    pixels = []
    for intrinsics, extrinsics, distortion in own, theirs:
        turn, shift = np.hsplit(extrinsics.reshape(4, 4)[:3], [3])
        found = cv2.projectPoints(
            plate, cv2.Rodrigues(turn)[0], shift.copy(), intrinsics.reshape(3, 3), distortion
        )
        pixels.append(found[0].ravel())
    assert pixels[0] + pixels[1] == pytest.approx([95, 63], abs=1e-3)
    camera = {"theta_deg": 20} | LENS if number else {}
    env = viewshift.make("libero_spatial/0", resolution=(64, 96), camera=camera)
    env.reset(seed=0)
    env.set_flat_state(demo["states"][0])
    drawn = env.observe("segmentation")["segmentation"][::-1] == env.segment_names.index("plate_1")
    assert np.argwhere(drawn).mean(axis=0)[::-1] == pytest.approx(pixels[0], abs=1)


@pytest.fixture(scope="module")
def no_noops(tmp_path_factory):
    """Demos 0 and 2 of a task, recorded through stock LIBERO as OpenVLA's script records them.

    To keep them short, each starts with the stove off, which is the goal.
    """
    reference = StockTask(STOVE)
    path = tmp_path_factory.mktemp("libero_90_no_noops") / f"{STOVE.name}_demo.hdf5"
    env, truths = reference.make_env(), []
    knob = 1 + env.sim.model.get_joint_qpos_addr("flat_stove_1_button")
    env.seed(0)
    with h5py.File(path, "w") as file:
        for number, start in enumerate(reference.stored_starts[:3].copy()):
            start[knob] = -0.004
            env.reset()
            env.set_init_state(start)
            for _ in range(10):
                env.step(both.OPEN_AND_WAIT)
            actions, states = np.tile([0.3, 0.2, -0.3, 0, 0.1, 0, -1], (4, 1)), []
            for action in actions:
                states.append(env.get_sim_state())
                done = env.step(action)[2]
            assert done
            if number != 1:
                file.create_group(f"data/demo_{number}").update(
                    actions=actions, states=[start, *states[1:]]
                )
                truths.append(
                    (np.array(states), env.sim.model._model.body("flat_stove_1_main").pos.copy())
                )
    return path, truths


def test_openvlas_files_get_their_fixtures_and_first_states_back(no_noops):
    (path, truths), scene = no_noops, compiled(STOVE).physics
    stove = scene.description.fixture_bodies.index("flat_stove_1_main")
    for demo, (states, place) in zip(
        read_libero_demos(path, scene, "all", None, 5, True), truths, strict=True
    ):
        np.testing.assert_allclose(np.c_[demo.qpos, demo.qvel], states[:, 1:], atol=1e-6)
        assert demo.fixtures[stove, :3] == pytest.approx(place, abs=1e-9)
    with pytest.raises(ViewshiftError, match="does not say its task.*`tasks: libero_90/39`"):
        read_libero_demos(path, scene, "all", None, 5)
    with pytest.raises(ViewshiftError, match="its name is that of libero_90/39"):
        read_libero_demos(
            path, compiled(viewshift.TaskId("libero_goal", 3)).physics, "all", None, 5, True
        )


def test_a_folder_of_files_of_another_suite_is_exported_with_every_action(mine, no_noops):
    dataset = {"file": str(no_noops[0].parent), "tasks": str(STOVE), "cameras": "two", "views": 2}
    mine.set("datasets.theirs", dataset)
    mine.set("export.resolution", 32)
    folder = mine.build("exports/fixed/theirs/lerobot")
    index = pd.read_csv(folder.with_suffix(".csv"))
    assert index[["demo", "cell", "steps"]].values.tolist() == [
        [demo, cell, 4] for demo in (0, 1) for cell in ("stock", "dx0.1_dy0")
    ]
    assert pd.read_parquet(folder / "meta/tasks.parquet").index.tolist() == [STOVE.instruction]
    mine.set("datasets.theirs.tasks", "libero_90/38")
    assert "does not exist" in mine.run("exports/fixed/theirs/lerobot", check=False).stdout
