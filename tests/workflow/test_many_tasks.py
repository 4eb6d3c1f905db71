"""Tables over several tasks, for the example's policy."""

import re

import pandas as pd
import pytest

from viewshift.evaluate.records import read_episodes

ONE_A_SUITE = ["libero_spatial/0", "libero_object/1", "libero_goal/3", "libero_10/2"]


@pytest.fixture
def libero(mine):
    mine.presets.insert(0, "config/libero.yaml")
    mine.set("results", "results/smoke")
    return mine


def episodes(study, name):
    return pd.read_csv(study.results / f"episodes/own/seed0/{name}.csv", keep_default_na=False)


def test_the_four_suite_table(libero):
    libero.set("tasks", ONE_A_SUITE)
    libero.set("grids.stored.episodes", 2)
    libero.run("tables/standard.tex", "tables/standard/tasks.tex")
    records, text = episodes(libero, "stored"), (libero.results / "tables/standard.tex").read_text()
    assert (records.suite + "/" + records.task.astype(str)).tolist()[::2] == ONE_A_SUITE
    # The example's waypoints are those of the first task.
    assert records.success.tolist() == [True] * 2 + [False] * 6
    assert records.success.equals(records.outcome == "place")
    assert records.steps.tolist()[2::2] == [280, 300, 520]
    assert records.failure[7] == "unfinished" != records.failure[3]
    assert records.unmet[7] == "turnon flat_stove_1; on moka_pot_1 flat_stove_1_cook_region"
    assert "Spatial & Object & Goal & Long" in text and "100.0 & 0.0 & 0.0 & 0.0 & 25.0 (" in text
    assert "220 steps in libero" in text and "520 steps in libero" in text
    by_task = pd.read_csv(libero.results / "tables/standard/tasks.csv")
    assert by_task.place.tolist() == [2, 0, 0, 0]
    recording = libero.results / "rollouts/own/seed0/stored/libero_goal/3/all.npz"
    first, second = (episode.trace.fixtures for episode in read_episodes(recording)[0])
    assert abs(first - second).max() > 1e-3

    libero.set("tasks", [*ONE_A_SUITE, "libero_10/5"])
    rollouts = {job for job in libero.planned("tables/standard.tex") if "roll_out" in job}
    assert rollouts == {"roll_out_external/own/seed0/stored/libero_10/5/all"}


def test_the_libero_plus_table_and_a_video_of_a_policy_that_looks(libero):
    libero.edit(
        "policy.py",
        "    def reset",
        "    inputs = ['eef_position', 'gripper_width', 'image']\n\n    def reset",
    )
    libero.set("tasks", ONE_A_SUITE[:2])
    libero.set("grids.libero_plus.libero_plus", 4)
    libero.set("rollout.max_steps", 10)
    libero.set("videos", {"model": "own", "grid": "libero_plus", "task": "libero_object/1"})
    libero.set("build", "libero_plus")
    libero.run("tables", "poses/libero_plus.csv")
    [film] = [job for job in libero.planned("videos") if job.startswith("film_episode")]
    libero.run(film.replace("film_episode", "videos") + ".webm")
    records, table = (
        episodes(libero, "libero_plus"),
        pd.read_csv(libero.results / "tables/libero_plus.csv"),
    )
    assert len(records) == 8 and records.groupby("suite").start_id.nunique().tolist() == [1, 1]
    assert not records.duplicated(["suite", "plus_id"]).any()
    counts = table.set_index("move").episodes
    assert counts["Distance"] == (records.distance_scale != 1).sum() > 0
    assert counts["Raised orbit"] == (records.elevation_deg > 0).sum() > 0
    assert counts["overall"] == counts.drop("overall").sum() == 8
    poses = pd.read_csv(libero.results / "poses/libero_plus.csv")
    assert poses.cam_z.tolist() == records.cam_z.tolist()
    assert (libero.results / "tables/libero_plus/tasks.tex").exists()


def test_any_table_pools_its_own_tasks(mine):
    mine.set("tables.mine.tasks", ["libero_spatial/0", "libero_10/2"])
    mine.set("rollout.max_steps", {"libero_10": 20})
    mine.set("build", "mine")
    mine.run("tables", "figures/mine/failures.png", "figures/mine/heatmaps.png")
    table = pd.read_csv(mine.results / "tables/mine.csv").iloc[0]
    assert (table.place, table.episodes) == (2, 4)
    assert pd.read_csv(mine.results / "tables/mine/failures.csv").unfinished[0] == 2
    assert pd.read_csv(mine.results / "tables/mine/tasks.csv").place.tolist() == [2, 0]
    assert episodes(mine, "two/libero_10/2").steps.tolist() == [20, 20]
    assert "2 tasks: libero" in (mine.results / "tables/mine.tex").read_text()


def test_a_run_with_no_target_shows_the_task_that_it_evaluates(mine):
    mine.set("tables.mine.tasks", "libero_object/1")
    mine.set("build", "mine")
    mine.set("videos", [])
    jobs = mine.planned()
    shown = {job for job in jobs if job.startswith(("draw_", "film_", "record_demos"))}
    assert shown == {"draw_picture/cameras"}
    mine.run("figures/cameras.png", "poses/two.csv")
    assert (mine.results / "scenes/libero_object/1/task.xml").exists()
    poses = pd.read_csv(mine.results / "poses/two.csv", index_col="task")
    assert poses.cam_z["libero_object/1"].tolist() == [0.65] * 2


def test_the_released_preset_with_a_grid_a_task(mine):
    stored = {"poses": [{}], "starts": "libero", "episodes": 2}
    mine.set("grids", {f"task{number}": stored | {"task": number} for number in (0, 2)})
    mine.set("tables", {"standard": {"kind": "standard", "grid": ["task0", "task2"]}})
    mine.set("rollout.max_steps", 220)
    table = pd.read_csv(mine.build("tables/standard.tex").with_suffix(".csv"), index_col="task")
    assert table.episodes.to_dict() == {"0": 2, "2": 2, "overall": 4}
    assert table.place["0"] > table.place["2"] == 0
    assert (mine.results / "rollouts/own/seed0/task2/all.npz").exists()


def test_the_whole_presets_can_be_planned(libero):
    for table in "standard", "libero_plus":
        jobs = libero.planned(f"tables/{table}.tex")
        assert sum(job.startswith("roll_out_external") for job in jobs) == 40


@pytest.mark.parametrize(
    ("settings", "target", "message"),
    [
        ({"tasks": "libero_goal"}, "trained", "blind learns only libero_spatial/0"),
        ({"task": "libero_goal/3", "tasks": "all", "build": "mine"}, "mine", "set `tasks` to"),
        ({"task": "libero_goal/3"}, "trained", "is for libero_spatial alone"),
        ({"tasks": "libero_goal", "models.own.layout": "scattered"}, "mine", "a bowl and a plate"),
        ({"tasks": "libero_90/3", "tables.mine.grid": "libero_plus"}, "mine", "no cameras for"),
        (
            {
                "tables.mine.tasks": "libero_object",
                "grids.two.poses": "examples/cameras/calibrated.yaml",
            },
            "mine",
            "gives positions in the room of libero_spatial/0",
        ),
        (
            {
                "tables.mine.tasks": "libero_10/0",
                "grids.two.poses": [{"theta_deg": 35, "phi_deg": 270}],
            },
            "mine",
            "in libero_10/0: camera theta35_phi270 is inside or below the table",
        ),
    ],
)
def test_what_does_not_fit_a_task_stops_the_run_before_any_job(mine, settings, target, message):
    for key, value in settings.items():
        mine.set(key, value)
    done = mine.run(f"tables/{target}.tex", check=False)
    assert done.returncode and message in done.stdout and not re.search(r"rule \w+:", done.stdout)
