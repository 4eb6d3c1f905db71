"""Main tables. Rotation and translation have the shapes that the paper gives them."""

from collections.abc import Iterable, Mapping

import pandas as pd

from viewshift.report.camera_table import camera_table
from viewshift.report.caption import caption
from viewshift.report.comparison import Comparison
from viewshift.report.latex import Bold
from viewshift.report.sheet import Sheet, percent
from viewshift.report.summary_table import summary_table
from viewshift.report.task_tables import moves_table, standard_table
from viewshift.report.wording import listed, theta_labels


def main_table(comparison: Comparison) -> Sheet:
    """Return the table of the comparison's kind."""
    kinds = {
        "rotation": _rotation,
        "translation": _translation,
        "standard": standard_table,
        "moves": moves_table,
        "cameras": camera_table,
    }
    return kinds.get(comparison.table.kind, summary_table)(comparison)


def _rotation(comparison: Comparison) -> Sheet:
    thetas = theta_labels(comparison.records.theta_deg)
    numbers, rates, marks = [], {}, {}
    for model, records in comparison.rows():
        parts = [*records.groupby("theta_deg"), ("overall", records)]
        rates[model] = [part.place.mean() for _, part in parts]
        sees = records.needs.iloc[0] != "nothing"
        marks[model] = [_seen_mark(part) if sees else "" for _, part in parts[:-1]] + [""]
        numbers += [(model, theta, part.place.sum(), len(part)) for theta, part in parts]
    texts = {m: [percent(r) + k for r, k in zip(rates[m], marks[m], strict=True)] for m in rates}
    used = {mark for row in marks.values() for mark in row}
    notes = {
        "†": " † All of this column's poses are training poses.",
        "‡": " ‡ Some of this column's poses are training poses.",
    }
    text = caption(comparison, "Episodes that succeed, by the camera's angle θ.")
    if comparison.records.off_orbit.any():
        text += " A camera that is also shifted, rolled or changed otherwise stands under its θ."
    data = pd.DataFrame(numbers, columns=["model", "theta_deg", "place", "episodes"])
    return Sheet(
        comparison.name,
        text + "".join(note for mark, note in notes.items() if mark in used) + _assumed(comparison),
        ["Model", *thetas.values(), Bold("Overall")],
        _blocks(comparison, texts, rates, range(len(thetas) + 1)),
        data.assign(percent=100 * data.place / data.episodes),
    )


def _translation(comparison: Comparison) -> Sheet:
    names = ["place", "grasp", "miss"]
    counts, rates, seen = {}, {}, set()
    for model, records in comparison.rows():
        row = [*((records.outcome == name).sum() for name in names), records.grasp_plus.sum()]
        counts[model], rates[model] = row, [count / len(records) for count in row]
        if records.needs.iloc[0] != "nothing":
            seen.add(records.cell[records.region == "seen"].nunique())
    text = caption(comparison, "Episodes by outcome. Grasp+ counts grasp and place together.")
    if seen - {0}:
        text += f" Cells at a training pose: {listed(seen)}.{_assumed(comparison)}"
    data = pd.DataFrame.from_dict(counts, orient="index", columns=[*names, "grasp_plus"])
    texts = {model: list(map(str, row)) for model, row in counts.items()}
    return Sheet(
        comparison.name,
        text,
        ["Model", "Place", "Grasp", "Miss", Bold("Grasp+")],
        _blocks(comparison, texts, rates, [3]),
        data.assign(episodes=data[names].sum(axis=1)).reset_index(names="model"),
    )


def _assumed(comparison: Comparison) -> str:
    """Return a remark if a row that was not trained here is marked as trained at some pose."""
    records = comparison.records
    marked = set(records.model[(records.region == "seen") & (records.needs != "nothing")])
    text = (
        " A policy from elsewhere that declares no training poses counts the stock camera as one."
    )
    return text * bool(marked - set(comparison.trained()))


def _seen_mark(records: pd.DataFrame) -> str:
    seen = records.region == "seen"
    return "†" if seen.all() else "‡" if seen.any() else ""


def _blocks(
    comparison: Comparison,
    texts: dict[str, list[str]],
    rates: Mapping[str, list[float]],
    ranked: Iterable[int],
) -> list[list[list[str]]]:
    """Return the models' rows, the best of each `ranked` column in bold, and then the controls'."""
    table = comparison.table
    for column in ranked:
        values = [rates[model][column] for model in table.models]
        for model in table.models:
            if rates[model][column] == max(values) > min(values):
                texts[model][column] = Bold(texts[model][column])
    return [
        [[comparison.labels[model], *texts[model]] for model in models]
        for models in (table.models, table.controls)
    ]
