"""What the report's targets would run, in the checkout."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest


@pytest.fixture
def plan(tmp_path):
    def dry_run(target, *settings, presets=(), **variables):
        options = [
            "--dry-run",
            "--forceall",
            *(f"--configfile=config/{preset}.yaml" for preset in presets),
            "--config",
            f"results={tmp_path}",
            "job_per=grid",
            *settings,
        ]
        done = subprocess.run(
            [sys.executable, "-m", "snakemake", *options, "--", target],
            cwd=Path(__file__).parents[2],
            env=os.environ | variables,
            capture_output=True,
            text=True,
        )
        return set(re.findall(r"rule (\w+):", done.stdout)), done.stderr

    return dry_run


def test_the_report_trains_nothing_unless_it_is_of_the_users_own_run(plan):
    committed, own = plan("paper/paper.pdf")[0], plan("paper/paper.pdf", "paper_from=results")[0]
    assert {"write_report", "draw_picture"} <= committed
    assert {"train_policy", "roll_out"} <= own - committed
    assert "keep_records" not in own


def test_a_missing_latex_is_named(plan, tmp_path):
    for tool in "bash", "which":
        (tmp_path / tool).symlink_to(shutil.which(tool))
    assert "apt-get install latexmk" in plan("paper/paper.pdf", PATH=str(tmp_path))[1]


def test_records_of_other_settings_are_not_kept(plan):
    assert "keep_records" in plan("records")[0]
    rules, message = plan("records", "training={steps: 5}")
    assert not rules and "changes ['training']" in message
    assert {"keep_records", "add_groceries"} <= plan("records", presets=["suites"])[0]
    rules, message = plan("records", "expert={slips: 0}", presets=["suites"])
    assert not rules and "config/suites.yaml, and this one changes ['expert']" in message
