"""The episode records behind one table."""

from collections.abc import Iterator, Sequence
from pathlib import Path

import pandas as pd

from viewshift.common.arrays import BoolArray
from viewshift.common.errors import ViewshiftError
from viewshift.common.formats import EPISODES
from viewshift.common.store import Json
from viewshift.report.settings import Subject

_TEXT_COLUMNS = ["model", "layout", "grid", "cell", "start_id", "failure"]


def read_records(path: Path) -> pd.DataFrame:
    """Return an episodes file, with the boolean columns `place` and `grasp_plus` added."""
    records = pd.read_csv(
        path,
        dtype=dict.fromkeys(_TEXT_COLUMNS, str),
        keep_default_na=False,
        na_values={"grasp_error_m": [""]},
    )
    # The first release had only task 0, and no column for it.
    return records.assign(
        task=records.get("task", 0),
        place=records.outcome == "place",
        grasp_plus=records.outcome != "miss",
    )


def outcomes(records: pd.DataFrame, measure: str) -> BoolArray:
    """Return one model's `measure` as (seeds, cells, episodes)."""
    ordered = records.sort_values(["seed", "cell", "episode"])
    shape = records.seed.nunique(), records.cell.nunique(), -1
    values: BoolArray = ordered[measure].to_numpy(bool).reshape(shape)
    return values


class Comparison:
    """A table's entry, with the records and manifests of all its rows and seeds."""

    def __init__(self, subject: Subject, files: Sequence[Path]) -> None:
        self.name, self.table, self.labels = subject.name, subject.table, subject.labels
        self.manifests: dict[tuple[str, int, str], Json] = {}
        parts = []
        first: dict[str, tuple[Path, pd.Series]] = {}
        for file in files:
            manifest, records = EPISODES.check(file), read_records(file)
            parts.append(records)
            other, starts = first.setdefault(records.grid[0], (file, records.start_id))
            if not records.start_id.equals(starts):
                raise ViewshiftError(f"{file} and {other} do not share their starts")
            self.manifests[records.model[0], int(records.seed[0]), records.grid[0]] = manifest
        self.records = pd.concat(parts, ignore_index=True)
        self.measure = "grasp_plus" if self.table.kind == "translation" else "place"
        """The column that the paper scores this kind of grid by."""
        self.measure_name = self.measure.replace("_plus", "+")

    def rows(self) -> Iterator[tuple[str, pd.DataFrame]]:
        """Yield each model with its records, in the table's order."""
        for model in self.table.rows:
            yield model, self.records[self.records.model == model]

    def policies(self, model: str) -> list[Json]:
        """Return what each seed's policy says about itself."""
        by_seed = {seed: m for (name, seed, _), m in self.manifests.items() if name == model}
        return [manifest["about"]["policy"]["about"] for manifest in by_seed.values()]

    def trained(self) -> list[str]:
        """Return the rows that were trained here, and so have losses."""
        return [model for model in self.table.rows if "curve" in self.policies(model)[0]]
