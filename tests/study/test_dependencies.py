import re
import subprocess
import sys
from pathlib import Path

import pytest
import yaml

from viewshift.jobs.code import SOURCE_ROOT, imported_files

ROOT = Path(__file__).parents[2]
SCRIPTS = sorted((ROOT / "workflow/scripts").glob("*.py"))


def imported_modules(script):
    """Return the modules that a fresh process holds once it has loaded `script`."""
    code = f"import runpy, sys; runpy.run_path({str(script)!r}); print(*sys.modules)"
    return set(subprocess.check_output([sys.executable, "-c", code], text=True).split())


@pytest.mark.parametrize("script", SCRIPTS, ids=lambda script: script.stem)
def test_a_rule_depends_on_every_module_that_its_script_imports(script):
    files = [file.relative_to(SOURCE_ROOT).with_suffix("") for file in imported_files(script)[1:]]
    names = (".".join(file.parts).removesuffix(".__init__") for file in files)
    declared = {name for name in names if name.count(".") > 1}
    loaded = {name for name in imported_modules(script) if re.match(r"viewshift\.\w+\.", name)}
    assert loaded == declared


def test_each_script_is_named_as_its_rule():
    text = "".join(file.read_text() for file in (ROOT / "workflow/rules").glob("*.smk"))
    rules = re.split(r"^rule ", text, flags=re.MULTILINE)[1:]
    pattern = r'(\w+):.*?reads\("(\w+)".*?writes\(\s*"(\w+)".*?launcher\("(\w+)"'
    matches = (re.match(pattern, rule, re.DOTALL) for rule in rules)
    names = [match.groups() for match in matches if match]
    assert sorted(names) == [(script.stem,) * 4 for script in SCRIPTS]


def test_the_conda_file_agrees_with_the_lock():
    pins = (ROOT / "envs/requirements.txt").read_text().splitlines()[1:]
    assert (
        yaml.safe_load((ROOT / "envs/viewshift.yaml").read_text())["dependencies"][-1]["pip"]
        == pins
    )
    assert all(re.fullmatch(r"[a-z0-9-]+==[\w.-]+(; .*)?", pin) for pin in pins)
