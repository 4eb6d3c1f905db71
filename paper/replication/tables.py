"""The report's tables."""

from collections.abc import Iterator, Mapping, Sequence
from functools import partial

import pandas as pd

from replication import cells
from replication.claims import Decided, Estimate, verdict
from replication.records import PAPERS_MODELS, rates_by_seed, select
from replication.settings import Test
from viewshift.evaluate.failures import FAILURES
from viewshift.report.companion_tables import FAILURE_HEADINGS
from viewshift.report.latex import Bold, latex_text
from viewshift.report.sheet import Sheet, percent
from viewshift.report.statistics import wilson
from viewshift.report.wording import theta_labels

Labels = Mapping[str, str]
_QUANTITIES = {
    "loss_correlation": "rank correlation",
    "median_miss_cm": "median error in cm",
    "named_failures": "their share",
}


def _theirs(successes: int, episodes: int) -> str:
    return cells.with_interval(successes / episodes, wilson(int(successes), int(episodes)))


def _sheet(name: str, caption: str, header: list[str], blocks: list[list[list[str]]]) -> Sheet:
    return Sheet(name, caption, header, blocks, pd.DataFrame(), text_columns=2)


def _versions(records: pd.DataFrame, model: str, grid: str) -> Iterator[tuple[str, pd.DataFrame]]:
    """Yield our versions of one of the original's models, the most like it first."""
    for end in "_448", "_brief", "", "_scattered":
        if not (ours := select(records, model + end, grid)).empty:
            first = ours.iloc[0]
            yield f"{first.layout}, {first.resolution} px, {first.training_steps:,} steps", ours


def rotation(records: pd.DataFrame, published: pd.DataFrame) -> Sheet:
    """Return the original rotation table, with ours under each row."""
    blocks = []
    for model in PAPERS_MODELS:
        theirs = published[published.augmentation == model]
        overall = _theirs(theirs.successes.sum(), theirs.episodes.sum())
        block = [[model, "published", *map(str, theirs.percent_as_printed), overall]]
        for source, ours in _versions(records, model, "rotation"):
            rates = [percent(rate)[:-1] for rate in ours.groupby("theta_deg").place.mean()]
            block.append(["", source, *rates, cells.rate(ours, "place")])
        blocks.append(block)
    header = ["Model", "Source", *theta_labels(published.theta_deg).values(), Bold("Overall")]
    text = "Episodes placed on the rotation grid, in percent, by the angle θ; with 95% intervals."
    return _sheet("rotation", text, header, blocks)


def translation(records: pd.DataFrame, published: pd.DataFrame) -> Sheet:
    """Return the original translation table likewise."""
    blocks, names = [], ["place", "grasp", "miss"]
    for model in PAPERS_MODELS:
        theirs = published.set_index("augmentation").loc[model, names]
        rates = [
            _theirs(count, theirs.sum()) for count in (theirs.place, theirs.place + theirs.grasp)
        ]
        block = [[model, "published", *map(str, theirs), *rates]]
        for source, ours in _versions(records, model, "translation"):
            counts = [str((ours.outcome == outcome).sum()) for outcome in names]
            rates = [cells.rate(ours, measure) for measure in ("place", "grasp_plus")]
            block.append(["", source, *counts, *rates])
        blocks.append(block)
    header = ["Model", "Source", "Place", "Grasp", "Miss", "Place, %", Bold("Grasp+, %")]
    text = "Episodes on the translation grid by outcome, over all seeds; with 95% intervals."
    return _sheet("translation", text, header, blocks)


def overview(
    records: pd.DataFrame, layouts: Mapping[str, str], labels: Labels, layout: str
) -> Sheet:
    """Return every planned model of a layout on every grid."""
    grids = ["rotation", "translation"] + ["plus"] * (layout == "scattered")
    rows = []
    for model in (model for model in layouts if layouts[model] == layout):
        rates = [cells.rate(select(records, model, grid), "place") for grid in grids]
        rates[2:] = [rate.replace(cells.NOT_RUN, "") for rate in rates[2:]]
        needs = "".join(set(records.needs[records.model == model]))
        seeds = ", ".join(percent(rate)[:-1] for rate in rates_by_seed(records, model))
        rows.append([labels[model], needs, seeds, *rates])
    header = ["Model", "Needs", "Rotation, by seed", *(grid.capitalize() for grid in grids)]
    text = f"Episodes placed in the {layout} layout, in percent, with 95% intervals."
    return _sheet(layout, text, header, [rows])


def failures(records: pd.DataFrame, labels: Labels) -> Sheet:
    """Return the modes of failure on the rotation grid."""
    failed = records[(records.grid == "rotation") & ~records.place]
    blocks = []
    for suffix in "", "_scattered":
        block = []
        for model in [name + suffix for name in PAPERS_MODELS] + ["image_only"] * bool(suffix):
            if not (own := failed[failed.model == model]).empty:
                counts = [str((own.failure == mode).sum()) for mode in FAILURES]
                block.append([labels[model], own.layout.iloc[0], *counts])
        blocks.append(block)
    header = ["Model", "Layout", *FAILURE_HEADINGS]
    names = ", ".join(mode.replace("_", " ") for mode in FAILURES)
    return _sheet(
        "failures", f"Failed episodes on the rotation grid. In order: {names}.", header, blocks
    )


def claims(decided: Sequence[Decided]) -> str:
    """Return the body of the table of claims: a row a claim, and in it a line a test."""
    rows = []
    for claim, estimates in decided:
        lines = [_test_line(*pair) for pair in zip(claim.tests, estimates, strict=True)]
        texts = [latex_text(claim.claim), latex_text(claim.published), r"\newline ".join(lines)]
        rows.append(" & ".join([*texts, latex_text(verdict(claim, estimates))]) + r" \\")
    return "\n\\addlinespace\n".join(rows) + "\n"


def named_results(decided: Sequence[Decided]) -> dict[str, object]:
    """Return the estimate of each test that has a name, by `QUANTITY/NAME`."""
    return {
        f"{test.quantity}/{test.name}": _number(test, found.value) if found else cells.NOT_RUN
        for claim, estimates in decided
        for test, found in zip(claim.tests, estimates, strict=True)
        if test.name
    }


def _number(test: Test, value: float) -> str:
    scale, digits = (100, 0) if test.quantity in ("rate", "named_failures") else (1, 2)
    # Rounding must not hide on which side of its bound a value lies.
    digits += round(scale * value, digits) == round(scale * test.bound, digits)
    return f"{round(scale * value, digits):zg}".replace("-", "−")


def _test_line(test: Test, found: Estimate | None) -> str:
    number = partial(_number, test)
    minus = f"{test.times} × {test.minus}" if test.times > 1 else test.minus
    name = _QUANTITIES.get(test.quantity) or " − ".join(filter(None, [*test.of, minus]))
    where = " (T)" if test.grid == "translation" else ""
    if test.theta:
        where = " (θ {})".format("–".join(dict.fromkeys(f"{end:g}°" for end in test.theta)))
    where += f" ({test.name})" if test.name else ""
    bound = f"{'<' if test.above is None else '>'} {number(test.bound)}"
    result = f": {number(found.value)} [{number(found.low)}, {number(found.high)}]" if found else ""
    alone = ", one seed" * bool(found and not found.replicated)
    if found and found.baseline >= test.ceiling:
        alone += f", {test.minus} at {percent(found.baseline)}"
    return latex_text(f"{name}{where} {bound}{result}{alone}")
