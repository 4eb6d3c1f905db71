"""Checks across the sections of a config."""

from collections.abc import Iterable, Iterator

from pydantic import ValidationError

from viewshift.common.settings import unknown
from viewshift.study.config import Study

Problem = tuple[tuple[str, ...], str]
"""A key's path, and what is wrong there."""


def problems(study: Study) -> list[Problem]:
    """Return what is wrong. Entries are compared only once every name refers to one."""
    found = list(_unknown_names(study)) or list(_clashes(study))
    return found or [*_repeats(study), *_models(study), *_reports(study)]


def _unknown_names(study: Study) -> Iterator[Problem]:
    def refer(path: tuple[str, ...], names: str | Iterable[str], section: str) -> Iterator[Problem]:
        known = getattr(study, section)
        for name in [names] if isinstance(names, str) else names:
            if name not in known:
                yield path, unknown("name", name, known)

    yield from refer(("build",), study.build, "tables")
    yield from refer(("pictures", "layout"), study.pictures.layout, "layouts")
    yield from refer(("pictures", "augmentations"), study.pictures.augmentations, "augmentations")
    for key in "training_cameras", "held_out_cameras":
        yield from refer(("pictures", key), getattr(study.pictures, key), "grids")
    for name, dataset in study.datasets.items():
        yield from refer(("datasets", name, "cameras"), dataset.cameras, "grids")
    for name, model in study.models.items():
        if model.checkpoint:
            yield from refer(("models", name, "checkpoint", "of"), model.checkpoint.of, "models")
            continue
        yield from refer(("models", name, "layout"), model.layout, "layouts")
        yield from refer(("models", name, "dataset"), model.dataset, "datasets")
        yield from refer(("models", name, "augmentation"), model.augmentation, "augmentations")
        yield from refer(("models", name, "schedule"), model.schedule.values(), "augmentations")
    for name, table in study.tables.items():
        yield from refer(("tables", name, "grid"), table.grids, "grids")
        yield from refer(("tables", name, "models"), table.models, "models")
        yield from refer(("tables", name, "controls"), table.controls, "models")
    for index, video in enumerate(study.videos):
        yield from refer(("videos", str(index), "grid"), video.grid, "grids")
        yield from refer(("videos", str(index), "model"), video.model, "models")


def _clashes(study: Study) -> Iterator[Problem]:
    for name in study.models:
        try:
            study.resolved(name)
        except ValidationError as error:
            cause = error.errors()[0]["msg"].removeprefix("Value error, ")
            yield ("models", name, "network"), f"together with the top-level network: {cause}"


def _repeats(study: Study) -> Iterator[Problem]:
    lists: dict[tuple[str, ...], tuple[object, ...]] = {("seeds",): study.seeds}
    lists |= {("models", name, "seeds"): model.seeds or () for name, model in study.models.items()}
    lists |= {("tables", name, "models"): table.rows for name, table in study.tables.items()}
    lists |= {("tables", name, "grid"): table.grids for name, table in study.tables.items()}
    for path, values in lists.items():
        for value in {value for value in values if values.count(value) > 1}:
            yield path, f"{value} appears twice"


def _models(study: Study) -> Iterator[Problem]:
    for name, dataset in study.datasets.items():
        cameras = len(study.grids[dataset.cameras].cells)
        if dataset.views == 1 and dataset.demos < cameras:
            yield ("datasets", name, "demos"), f"{dataset.demos} demos can't fill {cameras} cameras"
    for name, model in study.models.items():
        if not model.checkpoint:
            continue
        path, of = ("models", name, "checkpoint"), model.checkpoint.of
        if own := model.model_fields_set - {"label", "checkpoint"}:
            yield path, f"a checkpoint takes {', '.join(sorted(own))} from its run, {of}"
        if study.models[of].checkpoint:
            yield path, f"{of} is itself a checkpoint"
        elif model.checkpoint.number > (kept := study.resolved(of).training.checkpoints):
            yield path, f"{of} keeps only {kept}; raise its training.checkpoints"


def _reports(study: Study) -> Iterator[Problem]:
    for name, table in study.tables.items():
        layouts = sorted({study.resolved(model).layout for model in table.rows})
        if len(layouts) > 1:
            yield ("tables", name), f"rows must share their starts, but use the layouts {layouts}"
    for index, video in enumerate(study.videos):
        grid = study.grids[video.grid]
        if video.cell and video.cell not in grid.cells:
            yield ("videos", str(index), "cell"), unknown("cell", video.cell, grid.cells)
        if video.episode >= grid.episodes:
            yield ("videos", str(index), "episode"), f"episodes run from 0 to {grid.episodes - 1}"
