import json
import shutil

import h5py
import numpy as np
import pytest

from spatial import BOWL, PLATE
from viewshift.common.errors import ViewshiftError
from viewshift.data.cache import Cache
from viewshift.data.frames import Lesson, render_cache
from viewshift.data.libero_file import read_libero_demos
from viewshift.data.settings import Frames
from viewshift.geometry.arena import TABLETOP
from viewshift.render.choice import open_renderer
from viewshift.tasks.scene import Scene
from viewshift.tasks.world import WorldState


def read(path, sim, split="train", demos=None, validation_demos=1):
    return read_libero_demos(
        path, Scene(sim.model, sim.description), split, demos, validation_demos
    )


def test_frames_are_liberos_own_with_each_demos_fixtures(libero_file, sim, spatial, tmp_path):
    demos, renderer = read(libero_file, sim), open_renderer(*spatial, 64, "stock")
    assert np.abs(demos[0].fixtures - demos[1].fixtures).max() > 0.003
    lessons = [Lesson(demos[:2], sim.scene, lambda: renderer)]
    render_cache(tmp_path / "c.h5", lessons, [TABLETOP.camera], 64, 1, False, Frames(), {}, {})
    cache = Cache(tmp_path / "c.h5")
    with h5py.File(libero_file) as file:
        for number in 0, 1:
            seen, rows = (
                file[f"data/demo_{number}/obs"],
                np.flatnonzero(cache.columns["demo"] == number),
            )
            # The file's observation t comes after action t, and 4 ms before state t + 1.
            moving, at_rest = rows[1], rows[3]
            np.testing.assert_allclose(
                cache.columns["eef_position"][moving], seen["ee_pos"][2], atol=1e-3
            )
            upright = seen["agentview_rgb"][8][::-1].astype(int)
            assert np.abs(cache.image(at_rest) - upright).mean() < 0.1
    assert (
        np.abs(
            open_renderer(*spatial, 64, "stock").render(
                WorldState(demos[1].qpos[9]), TABLETOP.camera
            )
            - upright
        ).mean()
        > 0.2
    )


def test_validation_demos_are_the_last_and_never_trained_on(libero_file, sim):
    train, validation = (
        read(libero_file, sim, split, None, 2) for split in ("train", "validation")
    )
    with h5py.File(libero_file) as file:
        starts = [file[f"data/demo_{number}/states"][0, 1:8].tolist() for number in range(7)]
    assert [demo.start[:7].tolist() for demo in train + validation] == starts
    with pytest.raises(ViewshiftError, match="it has 7 demos.*ask for 7 and 1"):
        read(libero_file, sim, demos=7)


@pytest.fixture
def copy(libero_file, tmp_path):
    return shutil.copy(libero_file, tmp_path / "mine.hdf5")


def test_a_renamed_bddl_file_is_known_by_its_instruction(copy, sim):
    with h5py.File(copy, "r+") as file:
        file["data"].attrs["bddl_file_name"] = np.bytes_("old/pick_the_bowl.bddl")
    assert len(read(copy, sim)) == 6


def test_a_demo_that_never_succeeds_is_left_out_and_named(copy, sim, capsys):
    with h5py.File(copy, "r+") as file:
        file["data/demo_1/states"][-1] = file["data/demo_1/states"][-2]
        for body in BOWL, PLATE:
            file["data/demo_2/states"][-1, 1 + sim.objects.place_of(body).stop] -= 0.9
        starts = [file[f"data/demo_{number}/states"][0, 1] for number in (0, 3, 4, 5)]
    assert [demo.start[0] for demo in read(copy, sim)] == starts
    assert "demo_1, demo_2" in capsys.readouterr().err


def another_task(data):
    data.attrs["bddl_file_name"] = "libero_goal/open_the_drawer.bddl"
    data.attrs["problem_info"] = json.dumps({"language_instruction": "open the drawer"})


def replace(group, key, values):
    del group[key]
    group[key] = values


def other_objects(data):
    attributes = data["demo_0"].attrs
    attributes["model_file"] = attributes["model_file"].replace("cookies_1", "milk_1")


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (another_task, "demos of open_the_drawer, but the task is pick_up_the_black_bowl_between"),
        (lambda data: data["demo_1"].pop("states"), '/data/demo_1 lacks the key "states"'),
        (lambda data: data["demo_2"].attrs.pop("model_file"), 'lacks the attribute "model_file"'),
        (lambda data: data.file.move("data", "demos"), '/ lacks the key "data"'),
        (
            lambda data: replace(data["demo_0"], "actions", np.zeros((3, 7))),
            r"actions has shape \(3, 7\)",
        ),
        (
            lambda data: replace(data["demo_0"], "states", data["demo_0/states"][()] * np.nan),
            "not finite",
        ),
        (other_objects, "differ in joints .*milk_1"),
    ],
)
def test_a_faulty_file_is_refused_by_name(copy, sim, spoil, message):
    with h5py.File(copy, "r+") as file:
        spoil(file["data"])
    with pytest.raises(ViewshiftError, match=f"mine.hdf5: .*{message}"):
        read(copy, sim)


def test_a_truncated_file_is_refused_by_name(copy, sim):
    copy.write_bytes(copy.read_bytes()[:100_000])
    with pytest.raises(ViewshiftError, match="mine.hdf5: .*truncated"):
        read(copy, sim)
