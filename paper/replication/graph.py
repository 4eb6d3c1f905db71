"""The jobs of our replication report. Only a checkout has `paper/`."""

import shutil
from functools import cached_property
from pathlib import Path

from ruamel.yaml import YAML

from replication.settings import Run, read_claims, read_plan
from viewshift.common.errors import ViewshiftError
from viewshift.jobs.job import Job
from viewshift.jobs.sources import Sources
from viewshift.study import arguments
from viewshift.study.config import Study
from viewshift.study.graph import Graph, Parts
from viewshift.study.home import PROJECT
from viewshift.study.paths import RULES, RUN

_PAPER = Path("paper")
_RUN = RUN.removesuffix("{task}")
_RULES = {
    "keep_records": (f"/{_RUN}", {"receipt": f"kept/{_RUN}.json"}),
    "write_report": ("", {"pdf": "paper/paper.pdf"}),
}
_PLOTS = ("rot", "polar"), ("rot_robust", "theta")
_HARMLESS = {"results", "build", "seeds", "job_per", "request_gpu", "assets", "paper_from"}
_LOOKS = {"style", "pictures", "tables", "videos"}


def _committed(model: str, seed: int | str, grid: str) -> Path:
    return _PAPER / "data" / "episodes" / f"{_RUN}.csv".format(model=model, seed=seed, grid=grid)


class ReportGraph(Graph):
    """A study's jobs, and those of the report."""

    rules = RULES | _RULES

    def outputs(self, rule: str) -> dict[str, str]:
        """Return a rule's outputs. The report itself is not under the results folder."""
        return _RULES[rule][1].copy() if rule == "write_report" else super().outputs(rule)

    def _script(self, rule: str) -> Path:
        return PROJECT / "paper" / f"{rule}.py" if rule in _RULES else super()._script(rule)

    @cached_property
    def _plan(self) -> list[Run]:
        return read_plan(PROJECT / "paper" / "plan.yaml")

    def kept(self) -> list[Job]:
        """Return the jobs that put the whole measured study under `paper/data`."""
        return [self.job("keep_records", model=m, seed=s, grid=g) for m, s, g in self._plan]

    @cached_property
    def _changed_sections(self) -> list[str]:
        """Return the keys that differ from the default preset's, if they can change a record."""
        default = Study.model_validate(YAML(typ="safe").load(PROJECT / "config" / "config.yaml"))
        keys = sorted(Study.model_fields.keys() - _HARMLESS - _LOOKS)
        return [key for key in keys if getattr(self.study, key) != getattr(default, key)]

    def _episodes(self, model: str, seed: int | str, grid: str) -> Job:
        return self.job("collect_episodes", model=model, seed=seed, grid=grid, task="")

    def _keep_records(self, model: str, seed: str, grid: str) -> Parts:
        if changed := self._changed_sections:
            raise ViewshiftError(
                f"paper/data holds runs of the default preset, and this one changes {changed}."
            )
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
        models = list(dict.fromkeys(model for model, _, _ in self._plan))
        published = [_PAPER / "data" / f"published-{g}.csv" for g in ("rotation", "translation")]
        files = {
            "tex": _PAPER / "paper.tex",
            "published": published,
            "folder": self.results / "paper",
        }
        if not own:
            files["episodes"] = [path for run in self._plan if (path := _committed(*run)).exists()]
        return {
            "inputs": {
                "picture": self.job("draw_picture", picture="distribution_overview"),
                "episodes": own and [self._episodes(*run) for run in self._plan],
            },
            "settings": {
                "plan": self._plan,
                "claims": read_claims(PROJECT / "paper" / "claims.yaml"),
                "labels": {model: study.models[model].label or model for model in models},
                "layouts": [(model, study.resolved(model).layout) for model in models],
                "figures": [(arguments.subject(study, name, False), plot) for name, plot in _PLOTS],
                "look": study.style,
            },
            "untracked": files,
            "sources": Sources({"prose": _PAPER / "paper.tex", "data": _PAPER / "data"}),
        }
