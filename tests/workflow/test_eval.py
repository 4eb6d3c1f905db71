"""`viewshift eval`, as installed, and the targets that go with it."""

import re
import subprocess

import av
import numpy as np
import pandas as pd
import pytest
from PIL import Image

POLICY = "policy.py:Faulty", "--checkpoint", "examples/policy/waypoints.json", "--option", "gain=14"
LOOKING = '''
import numpy as np
from policy import Faulty

class Looking(Faulty):
    """Stands still unless it sees something, and was told of the plate and the ramekin."""
    inputs = [*Faulty.inputs, "image", "instruction"]
    def act(self, seen):
        np.save("last.npy", seen["image"])
        able = seen["image"].any() and "between" in seen["instruction"]
        return super().act(seen) if able else [[0] * 7] * 50

class Broken(Faulty):
    def act(self, seen):
        breakpoint()
        return seen["nonsense"]
'''


def evaluate(study, *words, status=0, typed=""):
    (study.root / "looking.py").write_text(LOOKING)
    # A shell's background job ignores Ctrl-C, and would hand that on.
    command = ["env", "--default-signal=INT", study.root / "site/bin/viewshift", "eval", *words]
    done = subprocess.run(
        command,
        cwd=study.root,
        env=study.env,
        input=typed,
        capture_output=True,
        text=True,
        timeout=600,
    )
    assert done.returncode == status, done.stderr[-4000:]
    return done


def test_it_resumes_after_ctrl_c_and_gives_the_records_of_the_pipeline(mine):
    words = *POLICY, "--episodes", "4"
    mine.fail("import signal; signal.raise_signal(signal.SIGINT)", episode=2)
    stopped = evaluate(mine, *words, status=130)
    assert (
        "So far 2 of 2 (100%), with 2 to go" in stopped.stderr and "Traceback" not in stopped.stderr
    )
    mine.fail(None)
    assert mine.episodes_begun() == 2
    done = evaluate(mine, *words)
    assert mine.episodes_begun() == 2 and "So far 4 of 4" in done.stderr
    assert re.search(r"faulty +100 +100.0 \(51.0–100.0\)", done.stdout)
    again = evaluate(mine, f"./{words[0]}", *words[1:])
    assert again.stdout == done.stdout and mine.episodes_begun() == 0
    assert "4 of 4 episodes are kept" in again.stderr
    mine.fail("raise RuntimeError")
    evaluate(mine, *words, "--set", "rollout.max_steps=8", status=1)
    mine.fail(None)
    mine.episodes_begun()

    records = "episodes/faulty/seed0/stored.csv"
    snakemake = mine.command(options=["--config", "results=results/other"])
    snakemake[snakemake.index("config/smoke.yaml")] = "results/eval/faulty-stored.yaml"
    snakemake.remove("mine.yaml")
    subprocess.run(
        [*snakemake, "--", f"results/other/{records}"], cwd=mine.root, env=mine.env, check=True
    )
    both = [(mine.root / "results" / folder / records).read_text() for folder in ("eval", "other")]
    assert both[0] == both[1] and mine.episodes_begun() == 4


def test_one_episode_runs_in_the_foreground_and_keeps_its_frames(mine):
    words = *POLICY[1:], "--episodes", "1", "--resolution", "48", "64"
    for _ in range(2):
        assert (
            "Frames as given: results/eval/seen/looking"
            in evaluate(mine, "looking.py:Looking", *words).stdout
        )
        assert mine.episodes_begun() == 1
    frames = sorted((mine.root / "results/eval/seen/looking").iterdir())
    assert [path.name for path in frames[:2]] == ["0000_image.png", "0001_image.png"]
    last = np.load(mine.root / "last.npy")
    assert last.shape == (48, 64, 3) and np.array_equal(Image.open(frames[-1]), last)

    failed = evaluate(mine, "looking.py:Broken", *words, status=1, typed="p sorted(seen)\nc\n")
    assert "['eef_position', 'gripper_width']" in failed.stdout
    assert re.findall(r'File ".*/(.*)", line', failed.stderr) == ["looking.py"]
    assert "KeyError: 'nonsense'" in failed.stderr


def test_controls_and_films_at_the_users_own_cameras(mine):
    (mine.root / "rig.csv").write_text(
        "name,theta_deg,wrist_tilt_deg\n+front <b>,0,0\nhigh/left,15,5\n"
    )
    words = (
        "--grid",
        "rig.csv",
        "--episodes",
        "1",
        "--resolution",
        "32",
        "--controls",
        "--jobs",
        "2",
    )
    done = evaluate(mine, "looking.py:Looking", *POLICY[1:], *words)
    results = mine.root / "results/eval"
    table = pd.read_csv(results / "tables/looking-rig.csv").query("cell == 'overall'")
    rows = {"looking": 2, "looking-no_image": 0, "looking-other_instruction": 0}
    assert dict(zip(table.model, table.place, strict=True)) == rows
    # It takes no wrist image, so that control is neither run nor shown.
    assert mine.episodes_begun() == 6 and re.search(r"\n\+front <b> +1/1 100%", done.stdout)
    records = pd.read_csv(results / "episodes/looking/seed0/rig.csv")
    assert records.label.tolist() == ["'+front <b>", "high/left"]
    assert records.wrist_tilt_deg.fillna(0).tolist() == [0, 5]

    with (mine.root / "rig.csv").open("a") as rig:
        rig.write("third,5,0\n")
    evaluate(mine, "looking.py:Looking", *POLICY[1:], *words[:-2])
    assert mine.episodes_begun() == 3

    (mine.root / "rig.csv").write_text((mine.root / "rig.csv").read_text().rpartition("third")[0])
    short = "--set", "rollout.max_steps=8", "--films", "5"
    evaluate(mine, "looking.py:Looking", *POLICY[1:], *words[:6], *short)
    folder = results / "videos/looking/seed0/rig/failures"
    ending = "never_closed-libero_spatial_0-episode0.mp4"
    assert {path.name for path in folder.iterdir()} == {f"+front_b-{ending}", f"high_left-{ending}"}
    assert "+front &lt;b&gt;: never closed" in folder.with_suffix(".html").read_text()
    with av.open(folder / f"high_left-{ending}") as film:
        frames = [frame.to_ndarray(format="rgb24") for frame in film.decode(video=0)]
        assert film.streams.video[0].codec.canonical_name == "h264"
    assert np.shape(frames) == (4, 360, 720, 3) and np.std(frames) > 20
    evaluate(mine, "looking.py:Looking", *POLICY[1:], *words[:6], *short[:2])
    assert folder.exists()
    evaluate(mine, "looking.py:Looking", *POLICY[1:], *words[:6], "--set", "rollout.max_steps=4")
    assert not folder.exists()


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["nowhere.py:A"], "POLICY: can't find nowhere.py"),
        (["localhost:8000"], "POLICY: a server needs --version or --checkpoint"),
        ([*POLICY, "--grid", "rotaton"], '--grid: unknown grid "rotaton". Did you mean "rotation"'),
        ([*POLICY, "--tasks", "libero_goal/10"], '--tasks: unknown task "libero_goal/10"'),
        ([*POLICY, "--episodes", "51"], "--episodes: LIBERO stores only 50 starts"),
        (
            [*POLICY, "--camera", "theta=15"],
            '--camera: unknown key "theta". Did you mean "theta_deg"',
        ),
        ([*POLICY, "--camera", "theta_deg=20,", "phi_deg=90"], '--camera: "theta_deg=20," ends in'),
    ],
)
def test_a_bad_option_is_named_before_anything_is_written(workspace, tmp_path, words, message):
    for name in "policy.py", "examples/policy/waypoints.json":
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).touch()
    command = [workspace.root / "site/bin/viewshift", "eval", *words]
    done = subprocess.run(command, cwd=tmp_path, env=workspace.env, capture_output=True, text=True)
    assert done.stderr.startswith(f"error: {message}") and not (tmp_path / "results").exists()


def test_a_built_in_model_gets_its_control_and_its_films(scratch):
    table = "{kind: cameras, grid: translation, models: [crop, blind], input_controls: true}"
    (scratch.root / "more.yaml").write_text(
        f"{{build: mine, failure_videos: 1, tables: {{mine: {table}}}}}"
    )
    films = "videos/crop/seed0/translation/failures"
    ran = scratch.ran("tables/mine.tex", "figures/mine/cameras.png", films, presets=["more.yaml"])
    assert not ran & {"train_policy", "export_policy"}
    rows = pd.read_csv(scratch.results / "tables/mine.csv").model.unique().tolist()
    assert rows == ["crop", "blind", "crop-no_image"]
    assert len(list((scratch.results / films).glob("*.mp4"))) == 1
    assert scratch.planned("failures", presets=["more.yaml"]) == {
        "film_failures/blind/seed0/translation"
    }
