"""The exact set of jobs that reruns after each kind of change to a finished smoke run."""

import os
import subprocess
import time

import pytest


@pytest.fixture(scope="module")
def everything(smoke):
    return smoke.planned(options=["--forceall"])


@pytest.fixture
def after(smoke, tmp_path):
    def plan(text):
        (tmp_path / "change.yaml").write_text(text)
        return smoke.planned(presets=[tmp_path / "change.yaml"])

    return plan


def under(jobs, *prefixes):
    """Return the jobs at or below any of `prefixes`, each of which must match one."""
    groups = [{job for job in jobs if f"{job}/".startswith(f"{prefix}/")} for prefix in prefixes]
    assert all(groups)
    return set().union(*groups)


def reports(*tables):
    return [
        f"{rule}/{t}"
        for rule in ("write_table", "write_companions", "plot_results")
        for t in tables
    ]


def evaluation(*models):
    return [f"{rule}/{model}" for rule in ("roll_out", "collect_episodes") for model in models]


def training(*models):
    own = [f"{rule}/{model}" for rule in ("train_policy", "export_policy") for model in models]
    return own + evaluation(*models)


SEEING = "none", "crop", "all"
MODELS = *SEEING, "blind"
REPORTS = reports("rot", "trans")


def test_an_augmentations_strength(after, everything):
    expected = under(everything, *training("crop"), *REPORTS, "draw_picture/augmentation_grid")
    assert after("augmentations: {crop: {shift_px: 60}}") == expected


def test_a_new_model(after, everything):
    mirrored = {j.replace("/crop/", "/shear/") for j in under(everything, *training("crop"))}
    expected = {job for job in mirrored if "translation" not in job} | under(
        everything, *reports("rot")
    )
    assert after("tables: {rot: {models: [none, all, crop, shear]}}") == expected


def test_a_new_seed(after, everything):
    expected = {job.replace("seed0", "seed1") for job in under(everything, *training(*MODELS))}
    assert after("seeds: [0, 1]") == expected | under(everything, *REPORTS)


def test_a_new_theta(after, everything):
    cells = {f"roll_out/{m}/seed0/rotation/theta10_phi{phi}" for m in SEEING for phi in (0, 90)}
    gathered = [f"collect_episodes/{model}/seed0/rotation" for model in MODELS]
    shown = "draw_picture/cameras", "draw_picture/distribution_overview", "list_poses/rotation"
    blind = "roll_out/blind/seed0/rotation", "film_episode"
    expected = cells | under(everything, *gathered, *shown, *blind, *reports("rot"))
    assert after("grids: {rotation: {axes: {theta_deg: [0, 10, 25]}}}") == expected


def test_the_learning_rate(after, everything):
    expected = under(everything, *training(*MODELS), *REPORTS, "film_episode")
    assert after("training: {learning_rate: 2e-3}") == expected


def test_the_resolution(after, everything):
    pixels = "render_cache", "fetch_backbone"
    expected = under(everything, *pixels, *training(*MODELS), *REPORTS, "film_episode")
    assert after("render: {resolution: 64}") == expected


def test_the_servo_tolerance(after, everything):
    expected = under(everything, *evaluation(*MODELS), *REPORTS, "film_episode")
    assert after("rollout: {servo: {tolerance_m: 0.004}}") == expected


def test_a_caption(after):
    assert after("tables: {rot: {caption: Mine}}") == {"write_table/rot"}


def test_a_style(after, everything):
    assert after("style: {font_size_pt: 9}") == under(everything, "plot_results", "draw_picture")


def edit(scratch, module, addition="\nEDITED = True\n"):
    with (scratch.package / module).open("a") as file:
        file.write(addition)
    return scratch.planned()


def test_an_edit_to_the_plotting_style(scratch, everything):
    assert edit(scratch, "report/style.py") == under(everything, "plot_results", "draw_picture")


def test_an_edit_to_the_augmentation(scratch, everything):
    expected = under(everything, *training(*MODELS), *REPORTS, "film_episode", "draw_picture")
    assert edit(scratch, "data/augment.py") == expected


def test_an_edit_to_the_controller(scratch, everything):
    before = "fetch_assets", "fetch_backbone", "compile_task", "embed_task", "list_poses"
    kept = under(everything, *before, "build_physics", "draw_picture")
    assert edit(scratch, "sim/kernel.py") == everything - kept


def test_edits_to_progress_reports_locks_and_messages_rerun_nothing(scratch):
    for module, old, new in [
        ("common/progress.py", "mininterval=15", "mininterval=5"),
        ("common/gpus.py", ".lock", ".held"),
        ("tasks/download.py", ".lock", ".held"),
        ("jobs/ledger.py", ".lock", ".held"),
        ("policy/run.py", 'f"training {', 'f"learning {'),
        ("policy/trainer.py", "Lower the", "Reduce the"),
    ]:
        scratch.edit(scratch.package / module, old, new)
    assert scratch.planned() == set()


def test_an_edit_to_the_list_of_assets(scratch, everything):
    kept = under(everything, "fetch_backbone", "list_poses")
    assert edit(scratch, "tasks/assets.tsv", "new.png\t0\t0\n") == everything - kept


def upgrade(scratch, package):
    """Put the metadata of a later version ahead of the installed package's."""
    folder = scratch.root / f"site/{package}-99.dist-info"
    folder.mkdir()
    (folder / "METADATA").write_text(f"Metadata-Version: 2.1\nName: {package}\nVersion: 99\n")
    return scratch.planned()


def test_a_new_mujoco(scratch, everything):
    kept = under(everything, "fetch_assets", "fetch_backbone", "list_poses")
    assert upgrade(scratch, "mujoco") == everything - kept


def test_a_new_matplotlib(scratch, everything):
    assert upgrade(scratch, "matplotlib") == under(everything, "plot_results", "draw_picture")


def test_a_deleted_cell(scratch, everything):
    (scratch.results / "rollouts/crop/seed0/rotation/stock.npz").unlink()
    own = "roll_out/crop/seed0/rotation/stock", "collect_episodes/crop/seed0/rotation"
    assert scratch.planned() == under(everything, *own, *reports("rot"))


def test_nothing_reruns_after_touch_a_comment_or_a_move(scratch):
    later = time.time() + 5
    for folder in "site", "config", "results":
        for file in (scratch.root / folder).rglob("*"):
            if file.stat().st_nlink == 1:
                os.utime(file, (later, later := later + 0.01))
    assert edit(scratch, "sim/kernel.py", "# A remark.\n") == set()


def test_nothing_reruns_after_switching_branch_and_back(scratch):
    def git(*arguments):
        identity = "-c", "user.name=test", "-c", "user.email=test@example.org"
        subprocess.run(["git", *identity, *arguments], cwd=scratch.root, check=True)

    git("init", "-q", "-b", "first")
    git("add", "config", "site/viewshift/sim/kernel.py")
    git("commit", "-qm", "First")
    git("switch", "-qc", "second")
    (scratch.root / "config/smoke.yaml").write_text("results: results/smoke")
    assert "record_demos/fixed/train/50" in edit(scratch, "sim/kernel.py")
    git("commit", "-qam", "Second")
    git("switch", "-q", "first")
    assert scratch.planned() == set()


def test_nothing_reruns_after_equal_values_in_another_order_or_other_cores(smoke, tmp_path):
    text = "grids: {rotation: {axes: {phi_deg: [0, 90.0], theta_deg: [0, 25]}}}\n"
    (tmp_path / "same.yaml").write_text(text + "training: {batch_size: 8, learning_rate: 1e-3}")
    options = ["--config", "seeds=0", "rollout={max_steps: 200}"]
    assert smoke.planned(presets=[tmp_path / "same.yaml"], options=options, cores=1) == set()
