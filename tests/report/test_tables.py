"""Tables from made-up records whose numbers can be worked out."""

import re
import shutil
import subprocess
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from viewshift.common.errors import ViewshiftError
from viewshift.common.formats import EPISODES
from viewshift.common.store import read_manifest
from viewshift.geometry.arena import TABLETOP
from viewshift.geometry.pose import Pose
from viewshift.report import companion_tables, style
from viewshift.report.comparison import Comparison
from viewshift.report.latex import Bold, latex_text
from viewshift.report.main_tables import main_table
from viewshift.report.plots import DRAW
from viewshift.report.settings import PLOTS, Style, Subject, Table
from viewshift.report.text import PRINTABLE

AWKWARD = r"[a_b] 50% & #1 <i>$x$ {θ} \no ~^"
# Cells 0-3 are at θ = 0 and cells 4-7 at θ = 10; a letter is an outcome, and a string a seed.
OUTCOMES = {"none": ["pppmmmmm", "ppggmmmm"], "NA": ["ppppppgm", "pppppggm"], "blind": ["pppppppp"]}


@pytest.fixture
def files(tmp_path):
    point = {"step": 1, "train_loss": 0.2, "validation_loss": 0.1}
    render = {"resolution": 112, "detail": "fast"}
    data = {"demos": 50, "source": "script", "renderer": "viewshift", "render": render}
    steps = {"rollouts": {"trial": {"render": render}}, "weights": {"training": {"batch_size": 32}}}
    lineage = {kind: {"kind": kind, "settings": settings} for kind, settings in steps.items()}
    for model, seeds in OUTCOMES.items():
        for seed, letters in enumerate(seeds):
            cells = pd.Series(range(8))
            outcome = [{"p": "place", "g": "grasp", "m": "miss"}[letter] for letter in letters]
            failure = [{"p": "", "g": "dropped", "m": "drift"}[letter] for letter in letters]
            columns = {
                "model": model,
                "seed": seed,
                "layout": "fixed",
                "grid": "g",
                "calibration_error_m": 0.01,
                "calibration_error_deg": 2,
                "episode": 0,
            }
            columns |= {"cell": cells, "start_id": cells, "outcome": outcome, "failure": failure}
            columns |= {"theta_deg": cells // 4 * 10.0, "phi_deg": cells % 4 * 90.0}
            columns |= {"dx_m": cells / 100, "dy_m": 0.0, "grasp_error_m": 0.05}
            columns |= {"region": ["seen"] * 4 + ["between"] + ["outside"] * 3}
            columns |= {"needs": "nothing" if model == "blind" else "image"}
            path = tmp_path / f"{model}{seed}.csv"
            pd.DataFrame(columns).to_csv(path, index=False)
            about = {"data": data, "curve": [point], "needs": columns["needs"], **point}
            policy = {"sha256": model, "about": about}
            drivers = ["viewshift"] * (model != "blind")
            EPISODES.seal(path, {"policy": policy, "renderers": drivers}, {"lineage": lineage})
    return sorted(tmp_path.glob("*.csv"))


def compare(files, kind, label="B"):
    table = Table(kind=kind, grid="g", models=["none", "NA"], controls="blind", caption=label)
    labels = {"none": "A", "NA": label, "blind": "Blind"}
    return Comparison(Subject(name="t_1", table=table, labels=labels), files)


def rewrite(file, about=(), **columns):
    pd.read_csv(file, keep_default_na=False).assign(**columns).to_csv(file, index=False)
    manifest = read_manifest(file)
    EPISODES.seal(file, manifest["about"] | dict(about), manifest["provenance"])


def test_a_caption_gives_each_rows_own_rollout_settings(files):
    rollout = {"gripper": "first", "skip_reached": True, "servo": {"tolerance_m": 0.01}}
    for file in [file for file in files if file.stem.startswith("NA")]:
        manifest = read_manifest(file)
        manifest["provenance"]["lineage"]["rollouts"]["settings"]["trial"]["rollout"] = rollout
        EPISODES.seal(file, manifest["about"], manifest["provenance"])
    assert (
        "A; Blind: at most 600 steps an episode. B: at most 600 steps an episode, "
        "rollout.servo.tolerance_m 0.01, rollout.skip_reached true, rollout.gripper first."
    ) in main_table(compare(files, "rotation")).caption


@pytest.mark.parametrize("starts", ["libero", "test"])
def test_a_caption_names_the_layout_only_if_it_was_used(files, starts):
    for file in files:
        manifest = read_manifest(file)
        trial = manifest["provenance"]["lineage"]["rollouts"]["settings"]["trial"]
        trial |= {"starts": starts, "rollout": {"release_steps": 0}}
        manifest["about"]["policy"]["about"] = {"data": {}, "needs": "image"}
        EPISODES.seal(file, manifest["about"], manifest["provenance"])
    caption, own = main_table(compare(files, "rotation")).caption, starts == "test"
    assert ("Layout fixed" in caption) == ("the layout's test starts" in caption) == own
    assert ("LIBERO's stored starts" in caption) != own
    assert "At most 600 steps an episode, ending at the first success." in caption


def test_a_caption_names_renderers_that_differ(files):
    rewrite(files[0], {"renderers": ["NVIDIA H100"]})
    caption = main_table(compare(files, "rotation")).caption
    assert "A: trained under viewshift, tested under viewshift." in caption
    assert "trained under viewshift, tested under NVIDIA H100" in caption


def test_a_caption_says_that_a_policy_was_trained_on_the_frames_of_a_release_before(files):
    old = read_manifest(Path(__file__).parents[1] / "releases/0.2.1-crop/policy.onnx")["about"][
        "data"
    ]
    for file in files[-2:]:
        policy = read_manifest(file)["about"]["policy"]
        rewrite(file, {"policy": policy | {"about": policy["about"] | {"data": old}}})
    caption = main_table(compare(files, "rotation")).caption
    assert re.search(
        r"A: trained under llvmpipe.* simplified meshes, tested under viewshift", caption
    )


def test_cameras_given_by_position_have_their_angles_as_columns(files):
    poses = [
        Pose.of(Pose(theta_deg=t, phi_deg=45).camera(TABLETOP), TABLETOP)
        for t in (10, 25, 40, 40) * 2
    ]
    for file in files:
        rewrite(file, **pd.DataFrame(pose.columns() for pose in poses))
    assert main_table(compare(files, "rotation")).header[1:-1] == ["10.0°", "25.0°", "40.0°"]


def test_the_standard_table_does_not_count_repeated_episodes_twice(files):
    rewrite(files[1], outcome=pd.read_csv(files[0]).outcome)
    twice, once = (main_table(compare(each, "standard")).data for each in (files, files[1:]))
    ends = [data.query("model == 'NA'")[["low", "high"]].values for data in (twice, once)]
    assert ends[0] == pytest.approx(ends[1])


def test_the_rotation_table(files):
    sheet = main_table(compare(files, "rotation"))
    lines = sheet.latex().splitlines()
    assert lines[7:12] == [
        r"\midrule",
        r"A & 63\%{\textdagger} & 0\% & 31\% \\",
        r"B & \textbf{100\%{\textdagger}} & \textbf{38\%} & \textbf{69\%} \\",
        r"\midrule",
        r"Blind & 100\% & 100\% & 100\% \\",
    ]
    for fact in "A; B: 112 px", "50 demos from a script", "Blind: seed 0.", "8 or 16 episodes":
        assert fact in sheet.caption
    assert "tested under" not in sheet.caption
    assert sheet.data.iloc[2].tolist() == ["none", "overall", 5, 16, 31.25]


def test_the_translation_table(files):
    sheet = main_table(compare(files, "translation"))
    assert sheet.blocks[0] == [["A", "5", "2", "9", "7"], ["B", "11", "3", "2", "14"]]
    assert r"\textbf{14}" in sheet.latex()


def test_a_summary_says_what_each_row_needs(files):
    sheet = main_table(compare(files, "calibration"))
    assert sheet.header == ["Model", "Needs", "1 cm, 2°"]
    assert sheet.blocks[1] == [["Blind", "nothing", "100% (68–100)"]]
    assert sheet.data.place.tolist() == [5, 11, 8]


def test_intervals_split_the_grid(files):
    def counts(kind):
        data = companion_tables.intervals(compare(files, kind)).data
        rows = data[(data.model == "NA") & (data.measure == "place")]
        return {row.cells: (row.successes, row.episodes) for row in rows.itertuples()}

    assert counts("rotation") == {"all": (11, 16), "θ > 0": (3, 8), "θ = 0": (8, 8)}
    assert counts("translation") == {
        "all": (11, 16),
        "seen": (8, 8),
        "between": (2, 2),
        "outside": (1, 6),
    }


def test_pairs_use_shared_starts_and_seeds(files):
    data = companion_tables.pairs(compare(files, "rotation")).data.query("cells == 'all'")
    assert data[["a", "b", "seeds", "pairs", "only_a", "only_b"]].values.tolist() == [
        ["none", "NA", 2, 16, 0, 6],
        ["none", "blind", 1, 8, 0, 5],
        ["NA", "blind", 1, 8, 0, 2],
    ]
    assert ((data.high < 0) == (data.p < 0.05)).all()


def test_failures_are_counted_by_theta(files):
    data = companion_tables.failures(compare(files, "rotation")).data.query("model == 'none'")
    assert data[["drift", "dropped"]].values.tolist() == [[9, 2], [1, 2], [8, 0]]


def test_rows_with_other_starts_are_refused(files):
    rewrite(files[1], start_id="other")
    with pytest.raises(ViewshiftError, match="do not share their starts"):
        compare(files, "rotation")


def test_labels_stay_text_in_html(files):
    page = main_table(compare(files, "rotation", AWKWARD)).html()
    assert "<td>[a_b] 50% &amp; #1 &lt;i&gt;$x$ {θ}" in page


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="needs LaTeX and pdftotext")
def test_labels_stay_text_in_latex(files, tmp_path):
    makers = (
        main_table,
        companion_tables.intervals,
        companion_tables.pairs,
        companion_tables.failures,
    )
    body = "".join(
        make(compare(files, kind, AWKWARD)).latex()
        for make in makers
        for kind in ("rotation", "translation")
    )
    for text in "".join(sorted(PRINTABLE)), "a|b c--d e---f !` ?`":
        body += f"\n\n{latex_text(text)} {latex_text(Bold(text))}"
    start = r"\documentclass{article}\usepackage{booktabs}\begin{document}"
    (tmp_path / "t.tex").write_text(start + body + r"\end{document}")
    subprocess.run(["pdflatex", "-halt-on-error", "t.tex"], cwd=tmp_path, check=True)
    text = subprocess.check_output(["pdftotext", "t.pdf", "-"], cwd=tmp_path, text=True)
    assert r"b] 50% & #1 <i>$x$ {θ} \no" in text
    assert "a|b c--d e---f !‘ ?‘" in " ".join(text.split())
    assert "Missing character" not in (tmp_path / "t.log").read_text(errors="replace")


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="needs LaTeX and pdftotext")
def test_tables_fit_a_page_of_two_columns(files, tmp_path):
    label = "Wide WORDS of a Model, with another task's instruction"
    makers = (
        main_table,
        companion_tables.intervals,
        companion_tables.pairs,
        companion_tables.failures,
    )
    kinds = "rotation", "translation", "cameras"
    sheets = [
        make(compare(files, kind, name))
        for make in makers
        for kind in kinds
        for name in ("B", label)
    ]
    sheets.append(replace(sheets[-1], blocks=sheets[-1].blocks * 12 + [[["The end", *[""] * 11]]]))
    start = r"\documentclass[twocolumn]{article}\usepackage{booktabs}\begin{document}Text."
    (tmp_path / "t.tex").write_text(start + "".join(s.latex() for s in sheets) + r"\end{document}")
    subprocess.run(["pdflatex", "-halt-on-error", "t.tex"], cwd=tmp_path, check=True)
    log = (tmp_path / "t.log").read_text(errors="replace")
    assert not re.findall(r"Overfull \\hbox.*|Float too large.*", log)
    text = subprocess.check_output(["pdftotext", "t.pdf", "-"], cwd=tmp_path, text=True)
    assert f"Table {len(sheets)}: Continued" in text and "The end" in text
    assert {sheet.latex().split("[")[0] for sheet in sheets} == {
        r"\begin{table}",
        r"\begin{table*}",
    }


def test_a_heading_is_the_label_of_its_grid(files):
    comparison = compare(files, "summary")
    assert main_table(comparison).header[2] == "G"
    comparison.grid_labels = {"g": "My rig"}
    assert main_table(comparison).header[2] == "My rig"


def test_the_polar_plot_tells_a_users_cameras_apart(files):
    for file in files:
        rewrite(file, theta_deg=0.0, dx_m=np.arange(8) / 20, label=list("abcdefgh"))
    style.use(Style(dpi=50))
    canvas = DRAW["polar"](compare(files, "rotation"))
    canvas.draw_without_rendering()
    boxes = [text.get_window_extent() for text in canvas.axes[0].texts]
    assert len(boxes) == 8 and all(box.count_overlaps(boxes) == 1 for box in boxes)
    assert "1\xa0a,  2\xa0b" in canvas.axes[-1].get_xlabel()


@pytest.mark.parametrize(("kind", "plot"), [(k, p) for k, plots in PLOTS.items() for p in plots])
def test_labels_stay_text_in_figures(files, tmp_path, kind, plot):
    style.use(Style(dpi=50))
    canvas = DRAW[plot](compare(files, kind, "_$x^$"))
    style.save(canvas, tmp_path / "figure.png")
    assert any(
        text.get_text() == "_$x^$" for text in canvas.findobj(lambda a: hasattr(a, "get_text"))
    )
