"""The jobs of our replication report. Only a checkout has `paper/`."""

import shutil
from functools import cached_property
from pathlib import Path
from typing import Any

from ruamel.yaml import YAML
from snakemake.utils import update_config

from replication.settings import DEFAULT_PRESET, Run, read_claims, read_plan
from viewshift.common.errors import ViewshiftError
from viewshift.jobs.job import Job
from viewshift.jobs.sources import Sources
from viewshift.study import arguments
from viewshift.study.config import Study
from viewshift.study.controls import with_controls
from viewshift.study.graph import Graph, Parts
from viewshift.study.home import PROJECT
from viewshift.study.paths import RULES, RUN

_PAPER = Path("paper")
_RUN = RUN.removesuffix("{task}")
_RULES = {
    "keep_records": (f"/{_RUN}", {"receipt": f"kept/{_RUN}.json"}),
    "write_report": ("", {"pdf": "paper/paper.pdf"}),
}
_VARIANTS = "full", "gap", "noisy"
"""The presets that change one choice in the default one."""
_PICTURES = "distribution_overview", "augmentation_grid", "crop_vs_translation"
_PLOTS = ("rot", "polar"), ("rot_robust", "theta")
_HARMLESS = {"results", "build", "seeds", "job_per", "request_gpu", "assets", "paper_from"}
_LOOKS = {"style", "pictures", "tables", "videos"}


def _committed(model: str, seed: int | str, grid: str) -> Path:
    return _PAPER / "data" / "episodes" / f"{_RUN}.csv".format(model=model, seed=seed, grid=grid)


def _committed_so_far(runs: list[Run]) -> list[Path]:
    return [path for run in runs if (path := _committed(*run)).exists()]


def _preset(name: str) -> Study:
    config: dict[str, Any] = {}
    for file in DEFAULT_PRESET, name:
        update_config(config, YAML(typ="safe").load(PROJECT / "config" / f"{file}.yaml"))
    return with_controls(Study.model_validate(config))


class ReportGraph(Graph):
    """A study's jobs, and those of the report."""

    rules = RULES | _RULES

    def outputs(self, rule: str) -> dict[str, str]:
        """Return a rule's outputs. The report itself is not under the results folder."""
        return _RULES[rule][1].copy() if rule == "write_report" else super().outputs(rule)

    def _script(self, rule: str) -> Path:
        return PROJECT / "paper" / f"{rule}.py" if rule in _RULES else super()._script(rule)

    @cached_property
    def _plan(self) -> dict[str, list[Run]]:
        return read_plan(PROJECT / "paper" / "plan.yaml")

    def kept(self) -> list[Job]:
        """Return the jobs that put the planned runs of this preset under `paper/data`."""
        return [self.job("keep_records", model=m, seed=s, grid=g) for m, s, g in self._own_runs]

    @cached_property
    def _own_runs(self) -> list[Run]:
        """Return the runs of the preset that this study is, in all that can change a record."""
        keys, changes = sorted(Study.model_fields.keys() - _HARMLESS - _LOOKS), {}
        for name in self._plan:
            preset = _preset(name)
            changes[name] = [k for k in keys if getattr(self.study, k) != getattr(preset, k)]
        if changed := changes[nearest := min(changes, key=lambda name: len(changes[name]))]:
            raise ViewshiftError(
                f"paper/data holds runs of config/{nearest}.yaml, and this one changes {changed}."
            )
        return self._plan[nearest]

    def _episodes(self, model: str, seed: int | str, grid: str) -> Job:
        return self.job("collect_episodes", model=model, seed=seed, grid=grid, task="")

    def _keep_records(self, model: str, seed: str, grid: str) -> Parts:
        if (model, int(seed), grid) not in self._own_runs:
            raise ViewshiftError(f"paper/plan.yaml lacks {model}/seed{seed}/{grid} in this preset")
        return {
            "inputs": {"episodes": self._episodes(model, seed, grid)},
            "untracked": {"kept": _committed(model, seed, grid)},
            # Git may have replaced the copy.
            "always": True,
        }

    def _write_report(self) -> Parts:
        if not shutil.which("latexmk"):
            raise ViewshiftError(
                "The report needs LaTeX: apt-get install latexmk texlive-latex-recommended"
            )
        study, own = self.study, self.study.paper_from == "results"
        plan = self._plan[DEFAULT_PRESET]
        variants = [run for preset in _VARIANTS for run in self._plan[preset]]
        models = list(dict.fromkeys(model for model, _, _ in plan))
        published = [_PAPER / "data" / f"published-{g}.csv" for g in ("rotation", "translation")]
        files = {
            "tex": _PAPER / "paper.tex",
            "published": published,
            "folder": self.results / "paper",
            "variant_episodes": _committed_so_far(variants),
            "suite_episodes": _committed_so_far(self._plan["suites"]),
        }
        if not own:
            files["episodes"] = _committed_so_far(plan)
        return {
            "inputs": {
                "pictures": [self.job("draw_picture", picture=name) for name in _PICTURES],
                "episodes": own and [self._episodes(*run) for run in plan],
            },
            "settings": {
                "plan": plan + variants,
                "claims": read_claims(PROJECT / "paper" / "claims.yaml"),
                "labels": {model: study.models[model].label or model for model in models},
                "layouts": [(model, study.resolved(model).layout) for model in models],
                "figures": [(arguments.subject(study, name, False), plot) for name, plot in _PLOTS],
                "look": study.style,
            },
            "untracked": files,
            "sources": Sources({"prose": _PAPER / "paper.tex", "data": _PAPER / "data"}),
        }
