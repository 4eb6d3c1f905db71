"""The detail behind a main table: intervals, paired comparisons and failure modes."""

import itertools

import pandas as pd

from viewshift.evaluate.failures import FAILURES, UNFINISHED
from viewshift.report.comparison import Comparison, compared, outcomes
from viewshift.report.sheet import Sheet, percent
from viewshift.report.statistics import fisher, rate_interval
from viewshift.report.wording import theta_labels

FAILURE_HEADINGS = ["Open", "Target", "Drift", "Early", "Slip", "Drop", "Astray", "Held"]
_SHARING = "Both allow for episodes that share a camera, a start or a seed."


def _by_theta(records: pd.DataFrame) -> dict[str, pd.DataFrame]:
    thetas = theta_labels(records.theta_deg)
    return {f"θ = {text}": records[records.theta_deg == theta] for theta, text in thetas.items()}


def _parts(comparison: Comparison, records: pd.DataFrame) -> dict[str, pd.DataFrame]:
    """Return a grid's parts: its values of θ, or its regions."""
    if comparison.table.kind == "rotation":
        return _by_theta(records)
    return {name: records[records.region == name] for name in ("seen", "between", "outside")}


def _subsets(comparison: Comparison, records: pd.DataFrame) -> dict[str, pd.DataFrame]:
    """Return the whole grid, and a rotation grid also without its unmoved camera."""
    subsets = {"all": records}
    if comparison.table.kind == "rotation":
        subsets["θ > 0"] = records[records.theta_deg > 0]
    return {name: subset for name, subset in subsets.items() if len(subset)}


def _points(share: float) -> str:
    """Return percentage points, with a decimal where rounding would hide their side of zero."""
    return f"{100 * share:+.{int(0 < abs(share) < 0.005)}f}".replace("-", "−")


def _p(value: float) -> str:
    return f"{value:.3f}" if value >= 0.001 else "< 0.001"


def intervals(comparison: Comparison) -> Sheet:
    """Return counts and intervals for the whole grid and its parts."""
    rotation = comparison.table.kind == "rotation"
    measures = ["place"] if rotation else ["place", "grasp_plus"]
    blocks, numbers = [], []
    for model, records in comparison.rows():
        parts = {"θ = 0": records[records.theta_deg == 0]} if rotation else {}
        parts = _subsets(comparison, records) | (parts or _parts(comparison, records))
        seen = records[records.region == "seen"]
        block: list[list[str]] = []
        for name, part in parts.items():
            if part.empty:
                continue
            row = ["" if block else comparison.labels[model], name]
            for measure in measures:
                count, (low, high) = part[measure].sum(), rate_interval(*outcomes(part, measure))
                row += [f"{count}/{len(part)}", percent(count / len(part))]
                row += [f"{percent(low)[:-1]}–{percent(high)}"]
                p_value = None
                if len(seen) and not (part.region == "seen").any():
                    p_value = fisher(outcomes(part, measure), outcomes(seen, measure))
                numbers.append((model, name, measure, count, len(part), low, high, p_value))
            block.append([*row, "" if p_value is None else _p(p_value)])
        blocks.append(block)
    names = [measure.replace("_plus", "+").capitalize() for measure in measures]
    columns = [
        "model",
        "cells",
        "measure",
        "successes",
        "episodes",
        "low",
        "high",
        "p_against_seen",
    ]
    return Sheet(
        f"{comparison.name}-intervals",
        f"Successes with 95% intervals. p is Fisher's exact test of {comparison.measure_name} "
        f"against the same model at its training poses. {_SHARING}",
        ["Model", "Cells", *(h for name in names for h in (name, "Rate", "Interval")), "p"],
        blocks,
        pd.DataFrame(numbers, columns=columns),
        text_columns=2,
    )


def pairs(comparison: Comparison) -> Sheet:
    """Return each pair of rows compared on their shared starts and seeds."""
    blocks, numbers = [], []
    for name, subset in _subsets(comparison, comparison.records).items():
        block = []
        for first, second in itertools.combinations(comparison.table.rows, 2):
            sides = subset[subset.model == first], subset[subset.model == second]
            if not (result := compared(*sides, comparison.measure)):
                continue
            seeds = set(sides[0].seed) & set(sides[1].seed)
            count = int(sides[0].seed.isin(seeds).sum())
            low, high = result.interval
            points = [_points(value) for value in (result.difference, low, high)]
            block.append(
                [comparison.labels[first], comparison.labels[second], name]
                + [str(len(seeds)), f"{result.wins}:{result.losses}", points[0]]
                + [f"{points[1]} to {points[2]}", _p(result.p_value)]
            )
            numbers.append(
                (first, second, name, count, result.wins, result.losses)
                + (result.difference, low, high, result.p_value, len(seeds))
            )
        blocks.append(block)
    columns = ["a", "b", "cells", "pairs", "only_a", "only_b", "difference", "low", "high", "p"]
    data = pd.DataFrame(numbers, columns=[*columns, "seeds"])
    return Sheet(
        f"{comparison.name}-pairs",
        f"Paired comparisons of {comparison.measure_name} on shared starts and seeds. A:B counts "
        "the starts where only A, or only B, succeeds. The difference is in percentage points, "
        "with a 95% interval. p is McNemar's test, not corrected for the number of pairs. "
        + _SHARING
        + (
            " A row with one seed compares two single policies, and not their methods: another "
            "training seed may differ by as much."
        )
        * bool((data.seeds == 1).any()),
        ["A", "B", "Cells", "Seeds", "A:B", "A − B", "Interval", "p"],
        blocks,
        data,
        text_columns=3,
    )


def failures(comparison: Comparison) -> Sheet:
    """Return the count of each failure mode, by model and by part of the grid."""
    others = bool((comparison.records.failure == UNFINISHED).any())
    modes, blocks, numbers = [*FAILURES, *[UNFINISHED] * others], [], []
    for model, records in comparison.rows():
        block: list[list[str]] = []
        for name, part in ({"all": records} | _parts(comparison, records)).items():
            counts = [(part.failure == failure).sum() for failure in modes]
            error_m = part.grasp_error_m[part.outcome == "miss"].median()
            numbers.append((model, name, len(part), *counts, error_m))
            if name == "all" or any(counts):
                error = "" if pd.isna(error_m) else f"{100 * error_m:.1f}"
                label = "" if block else comparison.labels[model]
                block.append([label, name, str(len(part)), *map(str, counts), error])
        blocks.append(block)
    return Sheet(
        f"{comparison.name}-failures",
        "Failures by mode. Misses: the gripper stayed open; closed off target; drifted off the "
        "target on approach; closed early; slipped. After a grasp: dropped; misplaced; held to the "
        "end. Error is the misses' median distance from predicted to right grasp, in cm. Parts of "
        "the grid without a failure are left out."
        + " Unfinished counts the failures at goals that are not to move one object."
        * others,
        ["Model", "Cells", "Episodes", *FAILURE_HEADINGS, *["Unfinished"] * others, "Error"],
        blocks,
        pd.DataFrame(numbers, columns=["model", "cells", "episodes", *modes, "miss_error_m"]),
        text_columns=2,
    )
