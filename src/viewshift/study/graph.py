"""Every job of a study: what it reads, and its settings. Each method is named as its rule."""

from collections.abc import Callable, Sequence
from functools import cache
from pathlib import Path
from typing import Any

from viewshift.jobs.code import SOURCE_ROOT
from viewshift.jobs.job import Job
from viewshift.jobs.shelf import Slot
from viewshift.jobs.sources import Sources
from viewshift.study import arguments, paths, watched
from viewshift.study.config import Study
from viewshift.study.home import PROJECT

_SCRIPTS = PROJECT / "workflow" / "scripts"
_ASSET_LIST = SOURCE_ROOT / "viewshift" / "sim" / "assets.tsv"
_BULKY = "build_physics", "build_visuals", "fetch_backbone", "render_cache"
_UNIQUE = "train_policy", "export_policy", "roll_out", "roll_out_external", "collect_episodes"
Parts = dict[str, Any]
"""A job's `inputs`, `settings`, and any other field of `Job` that it needs."""


class Graph:
    """The jobs of one study, each made when it is first asked for."""

    def __init__(self, study: Study) -> None:
        self.study, self.results = study, Path(study.results).expanduser()
        self._task = f"{study.task.suite}/{study.task.number}"
        self._assets = {"folder": study.assets.folder}
        # All of a policy's jobs share its sources, and so see one state of each.
        self._policy_sources = cache(lambda m: watched.of_policy(study.external[m], self.results))
        self._jobs: dict[tuple[str, frozenset[tuple[str, str]]], Job] = {}

    def job(self, rule: str, **given: object) -> Job:
        """Return the job of `rule` for these wildcards."""
        wildcards = {name: str(value) for name, value in given.items()}
        if (name := (rule, frozenset(wildcards.items()))) not in self._jobs:
            describe: Callable[..., Parts] = getattr(self, f"_{rule}")
            parts: Parts = {"inputs": {}, "settings": {}} | describe(**wildcards)
            parts["inputs"] = {key: job for key, job in parts["inputs"].items() if job}
            patterns = paths.outputs(self.results, rule)
            outputs = {key: Path(path.format(**wildcards)) for key, path in patterns.items()}
            self._jobs[name] = Job(
                script=_SCRIPTS / f"{rule}.py",
                slot=Slot(self.results, outputs, self._task, rule in _BULKY),
                order=paths.order(self.results, rule, wildcards),
                unique=rule in _UNIQUE,
                **parts,
            )
        return self._jobs[name]

    def records(self, runs: Sequence[tuple[str, int, str]]) -> list[Job]:
        """Return the job that writes the episodes file of each (model, seed, grid)."""
        return [self.job("collect_episodes", model=m, seed=s, grid=g) for m, s, g in runs]

    def _scene(self, layout: str, detail: str | None = None, grid: str | None = None) -> Job:
        """Return a visual model, or with no `detail` the physics, in the task of `grid`."""
        number = self.study.task_of(grid) if grid else self.study.task.number
        task = "" if number == self.study.task.number else f"task.{number}/"
        if detail:
            return self.job("build_visuals", task=task, layout=layout, detail=detail)
        return self.job("build_physics", task=task, layout=layout)

    def _cache(self, model: str, split: str) -> Job:
        entry = self.study.resolved(model)
        return self.job("render_cache", layout=entry.layout, dataset=entry.dataset, split=split)

    def _recording(self, model: str, seed: str, grid: str, name: str) -> Job:
        rule = "roll_out_external" if self.study.models[model].policy else "roll_out"
        return self.job(rule, model=model, seed=seed, grid=grid, cell=name)

    def _fetch_assets(self) -> Parts:
        return {"untracked": self._assets, "sources": Sources({"assets": _ASSET_LIST})}

    def _compile_task(self, task: str) -> Parts:
        number = int(task[-2]) if task else self.study.task.number
        return self._fetch_assets() | {
            "inputs": {"_receipt": self.job("fetch_assets")},
            "settings": {"task": self.study.task.model_copy(update={"number": number})},
        }

    def _build_physics(self, task: str, layout: str) -> Parts:
        return self._fetch_assets() | {
            "inputs": {"source": self.job("compile_task", task=task)},
            "settings": {"clutter": not self.study.layouts[layout].scatter},
        }

    def _build_visuals(self, task: str, layout: str, detail: str) -> Parts:
        """`reduced-N` is for a user's policy, which has its own resolution and a wrist camera."""
        parts, (kind, _, side) = self._build_physics(task, layout), detail.partition("-")
        resolution = int(side or self.study.render.resolution) if kind == "reduced" else None
        parts["settings"] |= {"reduced_for": resolution, "close_up": bool(side)}
        return parts

    def _list_poses(self, grid: str) -> Parts:
        return {"settings": {"grid": self.study.grids[grid].plain()}}

    def _record_demos(self, layout: str, split: str, demos: str) -> Parts:
        settings = {"layout": self.study.layouts[layout], "expert": self.study.expert}
        return {
            "inputs": {"physics": self._scene(layout)},
            "settings": settings | {"split": split, "count": int(demos)},
        }

    def _import_demos(self, layout: str, dataset: str, split: str) -> Parts:
        file = self.study.datasets[dataset].file
        assert file
        return {
            "inputs": {"physics": self._scene(layout)},
            "settings": arguments.demo_file(self.study, dataset, split),
            "untracked": {"file": file},
            "sources": Sources({"file": file}),
        }

    def _render_cache(self, layout: str, dataset: str, split: str) -> Parts:
        study, entry = self.study, self.study.datasets[dataset]
        count = entry.demos if split == "train" else entry.validation_demos
        if entry.file:
            demos = self.job("import_demos", layout=layout, dataset=dataset, split=split)
        else:
            demos = self.job("record_demos", layout=layout, split=split, demos=count)
        return {
            "inputs": {"demos": demos, "visuals": self._scene(layout, study.render.detail)},
            "settings": {
                "poses": arguments.dataset_poses(study, dataset),
                "views": entry.views,
                "frames": study.frames,
                "render": study.render,
            },
        }

    def _embed_task(self) -> Parts:
        return {"inputs": {"source": self.job("compile_task", task="")}}

    def _fetch_backbone(self, backbone: str) -> Parts:
        return {"settings": {"name": backbone, "resolution": self.study.render.resolution}}

    def _train_policy(self, model: str, seed: str) -> Parts:
        backbone = self.study.resolved(model).network.backbone
        settings = arguments.training(self.study, model, int(seed))
        return {
            "inputs": {
                "train": self._cache(model, "train"),
                "validation": self._cache(model, "validation"),
                "embedding": self.job("embed_task"),
                "backbone": backbone and self.job("fetch_backbone", backbone=backbone),
            },
            "settings": settings,
            "untracked": {"needs_gpu": bool(backbone) and self.study.request_gpu},
            "sources": watched.of_augmentations(settings["schedule"].values(), self.results),
        }

    def _export_policy(self, model: str, seed: str) -> Parts:
        weights = self.job("train_policy", model=self.study.run_of(model), seed=seed)
        return {
            "inputs": {"weights": weights, "validation": self._cache(model, "validation")},
            "settings": arguments.export(self.study, model),
        }

    def _roll_out(self, model: str, seed: str, grid: str, cell: str) -> Parts:
        layout, render = self.study.resolved(model).layout, self.study.render_of(model)
        return {
            "settings": arguments.rollout(self.study, model, grid, cell),
            "inputs": {
                "policy": self.job("export_policy", model=model, seed=seed),
                "physics": self._scene(layout, grid=grid),
                "visuals": render and self._scene(layout, render.detail, grid),
            },
        }

    def _roll_out_external(self, model: str, seed: str, grid: str, cell: str) -> Parts:
        study, policy = self.study, self.study.external[model]
        layout, render = study.resolved(model).layout, study.render_of(model)
        assert render
        detail = f"reduced-{render.resolution}" if render.detail == "reduced" else render.detail
        return {
            "settings": arguments.rollout(study, model, grid, cell)
            | arguments.external(study, model, int(seed)),
            "inputs": {
                "physics": self._scene(layout, grid=grid),
                "visuals": self._scene(layout, detail, grid),
            },
            "untracked": {"entry": policy.model_dump(by_alias=True, exclude_unset=True)},
            "sources": self._policy_sources(model),
        }

    def _collect_episodes(self, model: str, seed: str, grid: str) -> Parts:
        names = arguments.jobs(self.study, model, grid)
        return {
            "inputs": {"recordings": [self._recording(model, seed, grid, n) for n in names]},
            "settings": arguments.collection(self.study, model, int(seed), grid),
        }

    def _write_table(self, table: str, caption: bool = True) -> Parts:
        return {
            "inputs": {"episodes": self.records(arguments.evaluations(self.study, table))},
            "settings": {"subject": arguments.subject(self.study, table, caption)},
        }

    def _write_companions(self, table: str) -> Parts:
        return self._write_table(table, caption=False)

    def _plot_results(self, table: str, plot: str) -> Parts:
        parts = self._write_companions(table)
        parts["settings"] |= {"plot": plot, "look": self.study.style}
        return parts

    def _film_expert(self) -> Parts:
        layout = self.study.pictures.layout
        demos = self.job("record_demos", layout=layout, split="validation", demos=1)
        return {"inputs": {"visuals": self._scene(layout, "stock"), "demos": demos}}

    def _draw_picture(self, picture: str) -> Parts:
        settings = arguments.picture(self.study, picture)
        shown = [augmentation for _, augmentation in settings["augmentations"]]
        sources = watched.of_augmentations(shown, self.results)
        return self._film_expert() | {"settings": settings, "sources": sources}

    def _film_episode(self, model: str, seed: str, grid: str, cell: str, episode: str) -> Parts:
        name = arguments.job_of(self.study, model, grid, cell)
        return {
            "inputs": {
                "visuals": self._scene(self.study.resolved(model).layout, "stock", grid),
                "recording": self._recording(model, seed, grid, name),
            },
            "settings": arguments.video(self.study, grid, cell, int(episode)),
        }
