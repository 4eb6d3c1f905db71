"""The jobs behind the targets that are not files."""

from collections.abc import Iterable
from pathlib import Path

from viewshift.common.store import Json
from viewshift.jobs.job import Job
from viewshift.jobs.ledger import Ledger
from viewshift.study import arguments
from viewshift.study.fit import TRAINED_SUITE
from viewshift.study.graph import Graph
from viewshift.study.paths import PICTURES, task_wildcard


def records(graph: Graph) -> list[Job]:
    """Return the episode files of the tables that `build` names."""
    study = graph.study
    return graph.records([run for t in study.build for run in arguments.evaluations(study, t)])


def tables(graph: Graph) -> list[Job]:
    """Return the tables that `build` names, and their companions."""
    study = graph.study
    detailed = [table for table in study.build if not study.tables[table].is_summary]
    main = [graph.job("write_table", table=table) for table in study.build]
    pooled = [table for table in study.build if arguments.has_many_tasks(study, table)]
    companions = [graph.job("write_companions", table=table) for table in detailed]
    return main + companions + [graph.job("write_tasks", table=table) for table in pooled]


def withdraw_old(graph: Graph, ledger: Ledger, table: str) -> None:
    """Move aside what would mislead beside a new table: old companions, figures and films."""
    study = graph.study

    def standing(rule: str, wildcards: Iterable[Json]) -> list[Job]:
        path = next(iter(graph.outputs(rule).values()))
        return [graph.job(rule, **w) for w in wildcards if Path(path.format(**w)).exists()]

    for rule in "write_table", "write_companions", "write_tasks":
        ledger.withdraw(standing(rule, [{"table": table}]))
    plots = ({"table": table, "plot": plot} for plot in arguments.plots(study, table))
    ledger.withdraw(standing("plot_results", plots))
    ledger.withdraw(standing("list_poses", ({"grid": grid} for grid in study.tables[table].grid)))
    if table in study.build:
        ledger.withdraw(standing("draw_picture", [{"picture": "cameras"}]))
    ledger.withdraw_outlived(standing("film_failures", arguments.evaluations(study, table)))


def figures(graph: Graph) -> list[Job]:
    """Return the pictures of the scene, and the figures of the tables that `build` names."""
    study = graph.study
    plots = [(table, plot) for table in study.build for plot in arguments.plots(study, table)]
    shown = PICTURES if arguments.trains(study) else ["cameras"]
    pictures = [graph.job("draw_picture", picture=picture) for picture in shown]
    return pictures + [graph.job("plot_results", table=table, plot=plot) for table, plot in plots]


def videos(graph: Graph) -> list[Job]:
    """Return the expert's video, and those that `videos` lists."""
    study, jobs = graph.study, _expert(graph)
    for video in study.videos:
        task = video.task or study.tasks_of(video.grid)[0]
        wildcards = {
            "model": video.model,
            "seed": study.seeds_of(video.model)[0] if video.seed is None else video.seed,
            "grid": video.grid,
            "task": task_wildcard(task, study.usual_task(video.grid)),
            "cell": video.cell or list(study.cells(video.grid, task))[-1],
        }
        jobs.append(graph.job("film_episode", **wildcards, episode=video.episode))
    return jobs


def failures(graph: Graph) -> list[Job]:
    """Return the films of the failures of each model in the built tables, at its first seed."""
    study = graph.study
    return [
        graph.job("film_failures", **run)
        for table in study.build
        for run in arguments.evaluations(study, table)
        if run["model"] in study.tables[table].models
        and run["seed"] == study.seeds_of(run["model"])[0]
    ]


def _expert(graph: Graph) -> list[Job]:
    wanted = arguments.trains(graph.study) and graph.study.task.suite == TRAINED_SUITE
    return [graph.job("film_expert")] if wanted else []


def poses(graph: Graph) -> list[Job]:
    """Return the lists of the training cameras, and of the grids that are built."""
    return [graph.job("list_poses", grid=grid) for grid in arguments.shown_grids(graph.study)]


def preview(graph: Graph) -> list[Job]:
    """Return what shows the cameras and the expert."""
    return [graph.job("draw_picture", picture="cameras"), *_expert(graph), *poses(graph)]


def downloads(graph: Graph) -> list[Job]:
    """Return the jobs that need the network."""
    study = graph.study
    trained = [study.resolved(model) for model in study.models if model not in study.external]
    names = sorted(filter(None, {model.network.backbone for model in trained}))
    backbones = [graph.job("fetch_backbone", backbone=name) for name in names]
    return [graph.job("fetch_assets"), graph.job("embed_task"), *backbones]
