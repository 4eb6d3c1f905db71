"""Bundle the workflow into the wheel. An editable install uses the checkout's own files."""

import runpy
from pathlib import Path
from tempfile import TemporaryDirectory

from hatchling.builders.hooks.plugin.interface import BuildHookInterface

BUNDLED = "config", "envs/viewshift.yaml", "profiles", "workflow"


class Bundle(BuildHookInterface):
    def initialize(self, version, build_data):
        if version == "editable":
            return
        self.scratch = TemporaryDirectory()
        commit = Path(self.scratch.name, "commit.txt")
        home = runpy.run_path(str(Path(self.root, "src/viewshift/study/home.py")))
        commit.write_text(home["commit"]() or "")
        files = {str(commit): commit.name} | {name: name for name in BUNDLED}
        build_data["force_include"] |= {s: f"viewshift/bundle/{name}" for s, name in files.items()}
