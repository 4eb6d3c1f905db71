"""Captions and headings that several tables and figures share."""

from collections.abc import Iterable

from viewshift.report.comparison import Comparison


def listed(values: Iterable[object]) -> str:
    """Return the distinct values, shortest first: `8 or 16`."""
    return " or ".join(sorted({str(value) for value in values}, key=lambda v: (len(v), v)))


def theta_labels(thetas: Iterable[float]) -> dict[float, str]:
    """Return a heading for each θ, with as many decimals as it takes to tell them apart."""
    values = sorted(set(thetas))
    digits = next(n for n in range(1, 5) if len({f"{v:.{n}f}" for v in values}) == len(values))
    return {value: f"{value:.{digits}f}°" for value in values}


def grid_heading(comparison: Comparison, grid: str) -> str:
    """Return a grid's name, or in a table of calibration errors its error."""
    if comparison.table.kind != "calibration":
        return grid.replace("_", " ")
    first = comparison.records[comparison.records.grid == grid].iloc[0]
    return f"{100 * first.calibration_error_m:g} cm, {first.calibration_error_deg:g}°"


def caption(comparison: Comparison, default: str) -> str:
    """Return the user's caption or `default`, followed by how the numbers were made."""
    table, records = comparison.table, comparison.records
    data = [policy["data"] for model in table.rows for policy in comparison.policies(model)]
    demos = [d for d in data if "demos" in d]
    resolution, detail = (
        listed(d["render"][key] for d in data) for key in ("resolution", "detail")
    )
    seeds = listed(", ".join(map(str, sorted(s))) for s in records.groupby("model").seed.unique())
    grids = [
        f"Grid {grid}: {part.cell.nunique()} cell{'s' * (part.cell.nunique() > 1)}, "
        f"{listed(part.groupby('model').size())} episodes a model."
        for grid, part in records.groupby("grid", sort=False)
    ]
    facts = [
        table.caption or default,
        f"Layout {records.layout[0]}, {resolution} px, {detail} detail.",
    ]
    if demos:
        counts, sources = (listed(d[key] for d in demos) for key in ("demos", "source"))
        facts.append(f"{counts} demos from a {sources}.")
    facts.append(f"{'Training seeds' if demos else 'Seeds'}: {seeds}.")
    if table.kind != "standard":
        facts += [f"Task {listed(records.task)}.", *grids]
    if "libero" in set(records.get("starts", ())):
        facts.append("LIBERO's stored starts.")
    return " ".join(facts + ["Controls stand apart, at the bottom."] * bool(table.controls))
