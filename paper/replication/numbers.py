"""Every number that the report's prose may use, as `\\stat{key}`."""

from collections import Counter
from collections.abc import Sequence

import pandas as pd

from replication.cells import NOT_RUN, change
from replication.claims import VERDICTS
from replication.records import MEASURES, PAPERS_MODELS, rates_by_seed, select
from replication.settings import Run
from viewshift.common.store import Json
from viewshift.data.settings import PAPER_RESOLUTION
from viewshift.evaluate.failures import FAILURES
from viewshift.report.comparison import compared
from viewshift.report.latex import latex_text
from viewshift.report.sheet import percent


def numbers(
    records: pd.DataFrame, plan: Sequence[Run], verdicts: Sequence[str], reference: Json
) -> dict[str, object]:
    """Return the values by key. `reference` is the manifest of a baseline's records."""
    data = reference["about"]["policy"]["about"]["data"]
    widest = records.theta_deg[records.grid == "rotation"].max()
    values: dict[str, object] = {
        "published/resolution": PAPER_RESOLUTION,
        "resolution": data["render"]["resolution"],
        "demos": data["demos"],
        "cameras": data["cameras"],
        "batch": select(records, "none", "rotation").batch_size.max(),
        "widest": f"{widest:g}°",
        "episodes": f"{len(records):,}",
        "policies": records.groupby(["model", "seed"]).ngroups,
        "files": records.groupby(["model", "seed", "grid"]).ngroups,
        "files/planned": len(plan),
        "claims": len(verdicts),
    }
    values |= {f"claims/{verdict}": Counter(verdicts)[verdict] for verdict in VERDICTS}
    for model, grid in {(model, grid) for model, _, grid in plan}:
        for suffix, theta in ("", None), ("/stock", (0, 0)), ("/widest", (widest, widest)):
            part = select(records, model, grid, theta)
            values[f"{model}/{grid}{suffix}"] = (
                NOT_RUN if part.empty else percent(part.place.mean())
            )
    commits = {commit[:7] for text in set(records.commits) for commit in text.split()}
    values["commits"] = ", ".join(sorted(commits))
    for model in {model for model, _, _ in plan}:
        values |= {f"{model}/{key}": text for key, text in _training(records, model).items()}
    samples = (records.training_steps * records.batch_size).groupby(records.model).max()
    values |= {f"{model}/samples": f"{count:,}" for model, count in samples.items()}
    for layout, suffix in ("fixed", ""), ("scattered", "_scattered"):
        baselines = [select(records, model + suffix, "rotation") for model in PAPERS_MODELS]
        failures = pd.concat(baselines).query("not place").failure
        values |= {f"{layout}/{mode}": percent((failures == mode).mean()) for mode in FAILURES}
    return values | _gains(records)


def _gains(records: pd.DataFrame) -> dict[str, str]:
    """Return what each augmentation adds to the rate of placing in the scattered layout."""
    return {
        f"{model}/{grid}/gain": change(
            compared(select(records, model, grid), select(records, "none_scattered", grid), "place")
        )
        for model in ("crop_scattered", "all_scattered")
        for grid in MEASURES
    }


def _training(records: pd.DataFrame, model: str) -> dict[str, str]:
    """Return a model's steps and validation loss, and the range of its seeds' rates."""
    own, rates = select(records, model, "rotation"), rates_by_seed(records, model)
    if own.empty:
        return dict.fromkeys(["steps", "loss", "seeds", "worst", "best"], NOT_RUN)
    return {
        "steps": f"{own.training_steps.max():,}",
        "loss": f"{own.validation_loss.mean():.3f}",
        "seeds": str(len(rates)),
        "worst": percent(min(rates)),
        "best": percent(max(rates)),
    }


def macros(values: dict[str, object]) -> str:
    """Return LaTeX that defines each value for `\\stat`."""
    lines = (rf"\defstat{{{key}}}{{{latex_text(str(values[key]))}}}" for key in sorted(values))
    return "\n".join(lines) + "\n"
