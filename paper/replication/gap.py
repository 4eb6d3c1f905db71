"""The report's table of the choices that might explain the gap to the published rates."""

import math
from collections.abc import Mapping
from dataclasses import dataclass

import pandas as pd

from replication.cells import NOT_RUN, change
from replication.records import MEASURES, PAPERS_MODELS, select
from viewshift.report.comparison import compared
from viewshift.report.sheet import Sheet, percent
from viewshift.report.statistics import Paired


@dataclass(frozen=True)
class Choice:
    """A change, by the ends that it adds to the names of the three models and of the grids."""

    title: str
    model: str = ""
    grid: str = ""
    against: str = ""
    """The end of the names of the models that differ in this choice alone."""


_PLAIN = Choice("Our set-up")
CHOICES = {
    "brief": Choice("Short training", "_brief"),
    "resolution": Choice("Short training, full-size frames", "_448", against="_brief"),
    "displaced": Choice("Objects off their training pose", "_displaced"),
    "stored": Choice("LIBERO's stored starts", grid="_stored"),
    "skipping": Choice("Servo skips reached targets", "_skipping"),
    "first": Choice("First gripper command only", "_first"),
    "last": Choice("Last gripper command only", "_last"),
    "noisy": Choice("Noisier demos", "_noisy"),
}


def _parts(
    records: pd.DataFrame, moves: str, model: str, grid: str = "", poses: str = "val_"
) -> list[pd.DataFrame]:
    return [select(records, name + model, poses + moves + grid) for name in PAPERS_MODELS]


def _pooled(parts: list[pd.DataFrame]) -> pd.DataFrame:
    """Return the three models' episodes, numbered so that each pairs with its own model's."""
    return pd.concat(
        part.assign(grid="", episode=part.episode * len(parts) + n) for n, part in enumerate(parts)
    )


def effect(records: pd.DataFrame, choice: Choice, moves: str) -> Paired | None:
    """Return what a choice does to the three models together, or None if one has no records."""
    changed = _parts(records, moves, choice.model, choice.grid)
    plain = _parts(records, moves, choice.against)
    if any(part.empty for part in changed + plain):
        return None
    return compared(_pooled(changed), _pooled(plain), MEASURES[moves])


def _rate(records: pd.DataFrame, choice: Choice, moves: str, poses: str = "val_") -> float | None:
    """Return the three models' rate together, or None if one has no records."""
    parts = _parts(records, moves, choice.model, choice.grid, poses)
    if any(part.empty for part in parts):
        return None
    return float(pd.concat(parts)[MEASURES[moves]].mean())


def closest(records: pd.DataFrame, published: Mapping[str, float]) -> Choice:
    """Return the choice whose pooled validation rates are nearest to the published ones."""

    def distance(choice: Choice) -> float:
        pairs = ((_rate(records, choice, moves), published[moves]) for moves in MEASURES)
        return sum(math.inf if ours is None else abs(ours - theirs) for ours, theirs in pairs)

    return min(CHOICES.values(), key=distance)


def under(records: pd.DataFrame, choice: Choice) -> pd.DataFrame:
    """Return the test episodes of a choice, under the names that they would have without it."""
    return pd.concat(
        select(records, model + choice.model, grid + choice.grid).assign(model=model, grid=grid)
        for model in PAPERS_MODELS
        for grid in MEASURES
    )


def table(records: pd.DataFrame) -> Sheet:
    """Return the three models' rates under each choice that has records, and its effect."""
    blocks = []
    for moves, measure in MEASURES.items():
        block: list[list[str]] = []
        for choice in _PLAIN, *CHOICES.values():
            parts = _parts(records, moves, choice.model, choice.grid)
            if seeds := pd.concat(parts).seed.nunique():
                rates = [NOT_RUN if p.empty else percent(p[measure].mean())[:-1] for p in parts]
                points = "" if choice is _PLAIN else change(effect(records, choice, moves))
                block.append(["" if block else moves, choice.title, str(seeds), *rates, points])
        blocks.append(block)
    text = (
        "One choice at a time, on validation poses and starts: the percentage placed under "
        "rotation, and grasp+ under translation. The change is that of the three policies "
        "together, in points, with its 95% interval. Full-size frames are compared with short "
        "training, and all other rows with our set-up."
    )
    header = ["Moves", "Choice", "Seeds", *PAPERS_MODELS, "Change"]
    return Sheet("gap", text, header, blocks, pd.DataFrame(), text_columns=2)


def numbers(records: pd.DataFrame, published: Mapping[str, float]) -> dict[str, object]:
    """Return each change on validation poses by `gap/CHOICE/MOVES`.

    That key with `/test` has the pooled rate on the original's grid, and with `/share` the part
    of the gap that the choice closes there. A validation rate can't be set beside a published one.
    """
    values: dict[str, object] = {}
    for name, choice in (CHOICES | {"plain": _PLAIN}).items():
        for moves in MEASURES:
            key = f"gap/{name}/{moves}"
            values[key] = change(effect(records, choice, moves))
            values[f"{key}/test"] = values[f"{key}/share"] = NOT_RUN
            plain, changed = (_rate(records, each, moves, poses="") for each in (_PLAIN, choice))
            if plain is not None and changed is not None:
                values[f"{key}/test"] = percent(changed)
                values[f"{key}/share"] = percent((plain - changed) / (plain - published[moves]))
    return values
