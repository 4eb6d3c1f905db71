"""The example's policy, which counts its episodes, and fails as the variable FAULT says."""

import os
import runpy
from pathlib import Path

HERE = Path(__file__).parent
SPEED = 1.0


class Faulty(runpy.run_path(str(HERE / "examples/policy/waypoints.py"))["Waypoints"]):
    def __init__(self, checkpoint, gain, files=()):
        for entry in files:
            gain *= float(Path(entry["scale"]).read_text())
        super().__init__(checkpoint, gain * SPEED)
        self.begun = 0

    def reset(self):
        episode, _, statement = os.environ.get("FAULT", "").partition(" ")
        if episode == str(self.begun):
            # If Ctrl-C stops a plain string, Python exits by that signal even after it is handled.
            exec(compile(statement, "FAULT", "exec"))
        self.begun += 1
        with (HERE / "tally").open("a") as tally:
            tally.write(".")
