"""Headings and words that several tables and figures share."""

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
    """Return a grid's label, or in a table of calibration errors its error."""
    if comparison.table.kind != "calibration":
        return comparison.grid_labels.get(grid) or grid[0].upper() + grid[1:].replace("_", " ")
    first = comparison.records[comparison.records.grid == grid].iloc[0]
    return f"{100 * first.calibration_error_m:g} cm, {first.calibration_error_deg:g}°"
