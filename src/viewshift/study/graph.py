"""Every job of a study: what it reads, and its settings. Each method is named as its rule."""

from collections.abc import Callable, Sequence
from functools import cache, partial
from pathlib import Path
from typing import Any

from viewshift.common.errors import ViewshiftError
from viewshift.jobs.code import SOURCE_ROOT
from viewshift.jobs.job import Job
from viewshift.jobs.shelf import Slot
from viewshift.jobs.sources import Sources
from viewshift.study import arguments, paths, watched
from viewshift.study.config import Study
from viewshift.study.fit import (
    GROCERY_DONORS,
    GROCERY_SUITE,
    TRAINED_SUITE,
    bad_layout,
    misfit,
    strange_room,
    unteachable,
    wrong_head,
)
from viewshift.study.home import PROJECT
from viewshift.tasks.catalogue import TaskId
from viewshift.tasks.plus import CAMERA_LIST

_SCRIPTS = PROJECT / "workflow" / "scripts"
_ASSET_LIST = SOURCE_ROOT / "viewshift" / "tasks" / "assets.tsv"
_BULKY = "build_physics", "export_dataset", "fetch_backbone", "render_cache"
_UNIQUE = "train_policy", "export_policy", "roll_out", "roll_out_external", "collect_episodes"
Parts = dict[str, Any]
"""A job's `inputs`, `settings`, and any other field of `Job` that it needs."""


class Graph:
    """The jobs of one study, each made when it is first asked for."""

    rules = paths.RULES

    def __init__(self, study: Study) -> None:
        self.study, self.results = study, Path(study.results).expanduser()
        self._assets = {"folder": study.assets.folder}
        # All of a policy's jobs share its sources, and so see one state of each.
        self._policy_sources = cache(lambda m: watched.of_policy(study.external[m], self.results))
        self._strange_room = cache(partial(strange_room, study))
        self._jobs: dict[tuple[str, frozenset[tuple[str, str]]], Job] = {}

    def job(self, rule: str, **given: object) -> Job:
        """Return the job of `rule` for these wildcards."""
        wildcards = {name: str(value) for name, value in given.items()}
        if (name := (rule, frozenset(wildcards.items()))) not in self._jobs:
            describe: Callable[..., Parts] = getattr(self, f"_{rule}")
            parts: Parts = {"inputs": {}, "settings": {}} | describe(**wildcards)
            parts["inputs"] = {key: job for key, job in parts["inputs"].items() if job}
            patterns = self.outputs(rule)
            outputs = {key: Path(path.format(**wildcards)) for key, path in patterns.items()}
            self._jobs[name] = Job(
                script=self._script(rule),
                slot=Slot(self.results, outputs, str(self.study.task.id), rule in _BULKY),
                order=paths.order(self.results, rule, wildcards),
                unique=rule in _UNIQUE,
                **parts,
            )
        return self._jobs[name]

    def outputs(self, rule: str) -> dict[str, str]:
        """Return a rule's outputs by name, with its wildcards in braces."""
        return {k: f"{self.results}/{p}".removeprefix("./") for k, p in self.rules[rule][1].items()}

    def log(self, rule: str) -> str:
        """Return where a rule's jobs write their output."""
        return f"{self.results}/logs/{rule}{self.rules[rule][0]}.log"

    def timing(self, rule: str) -> str:
        """Return where Snakemake writes their time and memory."""
        return f"{self.results}/timings/{rule}{self.rules[rule][0]}.tsv"

    def records(self, runs: Sequence[dict[str, Any]]) -> list[Job]:
        """Return the job that writes the episodes file for each set of wildcards."""
        return [self.job("collect_episodes", **run) for run in runs]

    def _script(self, rule: str) -> Path:
        return _SCRIPTS / f"{rule}.py"

    def _scene(self, layout: str, task: TaskId | None = None, drawn: bool = True) -> dict[str, Job]:
        """Return a layout's physics, and the source to draw it from. The study's task is usual."""
        name = paths.task_wildcard(task or self.study.task.id, self.study.task.id)
        source = {"source": self._source(layout, name)} if drawn else {}
        return source | {"physics": self.job("build_physics", task=name, layout=layout)}

    def _source(self, layout: str, task: str) -> Job:
        if reason := bad_layout(self.study, layout, paths.named_task(task) or self.study.task.id):
            raise ViewshiftError(reason)
        return self.job(
            "add_groceries" if self.study.layouts[layout].shuffle else "compile_task", task=task
        )

    def _scenes(self, layout: str, tasks: list[TaskId]) -> dict[str, list[Job]]:
        scenes = [self._scene(layout, task) for task in tasks]
        return {key: [scene[key] for scene in scenes] for key in scenes[0]}

    def _task(self, grid: str, wildcard: str) -> TaskId:
        """Return the task of a rollout, once the grid's cameras have proved to suit its room."""
        task = paths.named_task(wildcard) or self.study.usual_task(grid)
        if reason := self._strange_room(grid, task):
            raise ViewshiftError(reason)
        return task

    def _cache(self, model: str, split: str) -> Job:
        entry = self.study.resolved(run := self.study.run_of(model))
        if reason := wrong_head(self.study, run):
            raise ViewshiftError(reason)
        return self.job("render_cache", layout=entry.layout, dataset=entry.dataset, split=split)

    def _recording(self, model: str, seed: str, grid: str, task: TaskId, name: str) -> Job:
        rule = "roll_out_external" if self.study.models[model].policy else "roll_out"
        wildcard = paths.task_wildcard(task, self.study.usual_task(grid))
        return self.job(rule, model=model, seed=seed, grid=grid, task=wildcard, cell=name)

    def _fetch_assets(self) -> Parts:
        return {"untracked": self._assets, "sources": Sources({"assets": _ASSET_LIST})}

    def _compile_task(self, task: str) -> Parts:
        own = paths.named_task(task) or self.study.task.id
        return self._fetch_assets() | {
            "inputs": {"_receipt": self.job("fetch_assets")},
            "settings": {"task": self.study.task.model_copy(update=vars(own))},
        }

    def _add_groceries(self, task: str) -> Parts:
        if (own := paths.named_task(task) or self.study.task.id).suite != GROCERY_SUITE:
            raise ViewshiftError(f"only {GROCERY_SUITE} has groceries to add, and not {own}")
        names = [paths.task_wildcard(donor, self.study.task.id) for donor in GROCERY_DONORS]
        donors = [self.job("compile_task", task=name) for name in names]
        return {"inputs": {"own": self.job("compile_task", task=task), "donors": donors}}

    def _build_physics(self, task: str, layout: str) -> Parts:
        return self._fetch_assets() | {
            "inputs": {"source": self._source(layout, task)},
            "settings": {"clutter": not self.study.layouts[layout].scatter},
        }

    def _list_poses(self, grid: str) -> Parts:
        return {"settings": arguments.listing(self.study, grid), "sources": self._camera_list(grid)}

    def _camera_list(self, *grids: str) -> Sources:
        is_read = any(self.study.grids[grid].libero_plus for grid in grids)
        return Sources({"cameras": CAMERA_LIST} if is_read else {})

    def _record_demos(self, layout: str, task: str, split: str, demos: str) -> Parts:
        own, paper = (
            paths.named_task(task) or self.study.task.id,
            self.study.layouts[layout].is_the_papers,
        )
        if own.suite != TRAINED_SUITE and (paper or own.suite != GROCERY_SUITE):
            raise ViewshiftError(
                f"the expert can't do {own} in the layout {layout}. It does {TRAINED_SUITE}, "
                f"and in the layouts `stock` and `shuffled` also {GROCERY_SUITE}."
            )
        settings = {"layout": self.study.layouts[layout], "expert": self.study.expert}
        return {
            "inputs": self._scene(layout, own, drawn=False),
            "settings": settings | {"split": split, "count": int(demos)},
        }

    def _import_demos(self, layout: str, dataset: str, task: str, part: str) -> Parts:
        own = paths.named_task(task) or self.study.task.id
        if own not in (tasks := arguments.dataset_tasks(self.study, dataset)):
            raise ViewshiftError(
                f"datasets.{dataset} has demos of {', '.join(map(str, tasks))}, and not of {own}"
            )
        if not self.study.layouts[layout].is_liberos_scene:
            raise ViewshiftError(f"a demo file shows LIBERO's own scene, and {layout} is another")
        file = self.study.datasets[dataset].file_of(own)
        return {
            "inputs": self._scene(layout, own, drawn=False),
            "settings": arguments.demo_file(self.study, dataset, part),
            "untracked": {"file": file},
            "sources": Sources({"file": file}),
        }

    def _demos(self, layout: str, dataset: str, part: str, task: TaskId) -> Job:
        entry, name = self.study.datasets[dataset], paths.task_wildcard(task, self.study.task.id)
        if entry.file:
            return self.job("import_demos", layout=layout, dataset=dataset, task=name, part=part)
        split, count = (
            (part, entry.validation_demos) if part == "validation" else ("train", entry.demos)
        )
        return self.job("record_demos", layout=layout, task=name, split=split, demos=count)

    def _export_dataset(self, layout: str, dataset: str, form: str) -> Parts:
        study, tasks = self.study, arguments.dataset_tasks(self.study, dataset)
        if form == "libero" and not study.layouts[layout].is_liberos_scene:
            raise ViewshiftError(f"LIBERO's files show its own scene, and {layout} is another")
        for task in tasks:
            if reason := self._strange_room(study.datasets[dataset].cameras, task):
                raise ViewshiftError(reason)
        demos = [self._demos(layout, dataset, "all", task) for task in tasks]
        return {
            "inputs": {"demos": demos, **self._scenes(layout, tasks)},
            "settings": arguments.exported(study, dataset, form),
        }

    def _render_cache(self, layout: str, dataset: str, split: str) -> Parts:
        study, entry = self.study, self.study.datasets[dataset]
        tasks = arguments.dataset_tasks(study, dataset)
        if reason := unteachable(dataset, tasks) or self._strange_room(entry.cameras, tasks[0]):
            raise ViewshiftError(reason)
        demos = [self._demos(layout, dataset, split, task) for task in tasks]
        own = {"views": entry.views, "mixed": entry.mixed, "frames": study.frames}
        return {
            "inputs": {"demos": demos, **self._scenes(layout, tasks)},
            "settings": arguments.dataset_cameras(study, dataset) | own | {"render": study.render},
            "sources": self._camera_list(*entry.avoids),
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

    def _roll_out(self, model: str, seed: str, grid: str, task: str, cell: str) -> Parts:
        layout, render = self.study.resolved(model).layout, self.study.render_of(model)
        own = self._task(grid, task)
        return {
            "settings": arguments.rollout(self.study, model, grid, own, cell),
            "inputs": {
                "policy": self.job("export_policy", model=self.study.original(model), seed=seed),
                **self._scene(layout, own, drawn=bool(render)),
            },
        }

    def _roll_out_external(self, model: str, seed: str, grid: str, task: str, cell: str) -> Parts:
        study, policy, own = self.study, self.study.external[model], self._task(grid, task)
        original = study.original(model)
        plain = original != model and self._recording(original, seed, grid, own, cell)
        return {
            "settings": arguments.rollout(study, model, grid, own, cell)
            | arguments.external(study, model, int(seed)),
            "inputs": self._scene(study.resolved(model).layout, own) | {"plain": plain},
            "untracked": {"entry": policy.model_dump(by_alias=True, exclude_unset=True)},
            "sources": self._policy_sources(original),
        }

    def _collect_episodes(self, model: str, seed: str, grid: str, task: str) -> Parts:
        study, named = self.study, paths.named_task(task)
        tasks = [named] if named else study.tasks_in_file(model, grid)
        for reason in filter(None, (misfit(study, model, grid, each) for each in tasks)):
            raise ViewshiftError(reason)
        names = [
            (each, name) for each in tasks for name in arguments.jobs(study, model, grid, each)
        ]
        return {
            "inputs": {"recordings": [self._recording(model, seed, grid, *n) for n in names]},
            "settings": arguments.collection(study, model, int(seed), grid),
            "sources": self._camera_list(grid),
        }

    def _write_table(self, table: str, caption: bool = True) -> Parts:
        return {
            "inputs": {"episodes": self.records(arguments.evaluations(self.study, table))},
            "settings": {"subject": arguments.subject(self.study, table, caption)},
        }

    def _write_companions(self, table: str) -> Parts:
        return self._write_table(table, caption=False)

    def _write_tasks(self, table: str) -> Parts:
        return self._write_table(table, caption=False)

    def _plot_results(self, table: str, plot: str) -> Parts:
        parts = self._write_companions(table)
        parts["settings"] |= {"plot": plot, "look": self.study.style}
        return parts

    def _film_expert(self) -> Parts:
        layout = self.study.pictures.layout
        demos = self.job("record_demos", layout=layout, task="", split="validation", demos=1)
        return {"inputs": {"demos": demos, **self._scene(layout)}}

    def _draw_picture(self, picture: str) -> Parts:
        settings = arguments.picture(self.study, picture)
        shown = [augmentation for _, augmentation in settings["augmentations"]]
        sources = watched.of_augmentations(shown, self.results)
        task = arguments.shown_task(self.study) if picture == "cameras" else None
        scene = self._scene(self.study.pictures.layout, task)
        return {"inputs": scene, "settings": settings, "sources": sources}

    def _film_failures(self, model: str, seed: str, grid: str, task: str) -> Parts:
        study, named = self.study, paths.named_task(task)
        tasks = [named] if named else study.tasks_in_file(model, grid)
        episodes = self.job("collect_episodes", model=model, seed=seed, grid=grid, task=task)
        scenes = self._scenes(study.resolved(model).layout, tasks)
        return {
            "inputs": {"episodes": episodes, "recordings": episodes.needs, **scenes},
            "settings": arguments.films(study, model, grid, tasks),
        }

    def _film_episode(
        self, model: str, seed: str, grid: str, task: str, cell: str, episode: str
    ) -> Parts:
        own = self._task(grid, task)
        name = arguments.job_of(self.study, model, grid, own, cell)
        return {
            "inputs": {
                **self._scene(self.study.resolved(model).layout, own),
                "recording": self._recording(model, seed, grid, own, name),
            },
            "settings": arguments.video(self.study, grid, own, cell, int(episode)),
        }
