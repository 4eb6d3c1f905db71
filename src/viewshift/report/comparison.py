"""The episode records behind one table."""

from collections.abc import Iterator, Sequence
from pathlib import Path

import pandas as pd

from viewshift.common.arrays import BoolArray, IntArray
from viewshift.common.errors import ViewshiftError
from viewshift.common.formats import EPISODES
from viewshift.common.store import Json
from viewshift.geometry.orbit import coordinates, orbit
from viewshift.geometry.pose import Pose
from viewshift.report.settings import Subject
from viewshift.report.statistics import Design, Paired, paired

_TEXT_COLUMNS = ["model", "layout", "grid", "cell", "start_id", "failure"]
_PLACES = "theta_deg", "phi_deg", "dx_m", "dy_m"


def read_records(path: Path) -> pd.DataFrame:
    """Return an episodes file, plus the columns `place`, `grasp_plus`, `camera`, `off_orbit`.

    θ, φ, dx and dy become those of each camera's orbit, so they don't depend on how it was written.
    """
    records = pd.read_csv(
        path,
        dtype=dict.fromkeys(_TEXT_COLUMNS, str),
        keep_default_na=False,
        na_values={"grasp_error_m": [""]},
    )
    moves = records.drop_duplicates("cell").set_index("cell").filter(Pose.model_fields)
    poses = {cell: Pose(**row) for cell, row in moves.to_dict("index").items()}
    orbits = pd.DataFrame([orbit(pose) for pose in poses.values()], index=list(poses))
    cameras = {cell: str(list(coordinates(pose).round(3) + 0.0)) for cell, pose in poses.items()}
    return records.assign(
        **{name: records.cell.map(orbits[name]) for name in _PLACES},
        off_orbit=records.cell.map(
            (orbits[["dx_m", "dy_m", "dz_m", "roll_deg"]].abs() > [0.01, 0.01, 0.01, 1]).any(axis=1)
        ),
        camera=records.cell.map(cameras),
        # The first release had only task 0, and no column for it.
        task=records.get("task", 0),
        place=records.outcome == "place",
        grasp_plus=records.outcome != "miss",
    )


def design(records: pd.DataFrame) -> Design:
    """Return what the episodes share."""

    def numbered(*columns: str) -> IntArray:
        numbers: IntArray = records.groupby(list(columns)).ngroup().to_numpy()
        return numbers

    return Design(numbered("seed"), numbered("camera"), numbered("task", "start_id"))


def outcomes(records: pd.DataFrame, measure: str) -> tuple[BoolArray, Design]:
    """Return the column `measure`, and what its episodes share."""
    return records[measure].to_numpy(bool), design(records)


def compared(first: pd.DataFrame, second: pd.DataFrame, measure: str) -> Paired | None:
    """Compare two models on the episodes and seeds that both have, if there are any."""
    keys = ["seed", "grid", "cell", "episode"]
    both = first.merge(second[[*keys, measure]], on=keys, suffixes=("", "_other"))
    if both.empty:
        return None
    return paired(both[measure].to_numpy(bool), *outcomes(both, f"{measure}_other"))


class Comparison:
    """A table's entry, with the records and manifests of all its rows and seeds."""

    def __init__(self, subject: Subject, files: Sequence[Path]) -> None:
        self.name, self.table, self.labels = subject.name, subject.table, subject.labels
        self.manifests: dict[tuple[str, int, str], Json] = {}
        parts = []
        first: dict[str, tuple[Path, pd.Series]] = {}
        policies: dict[tuple[str, int], tuple[Path, str]] = {}
        for file in files:
            manifest, records = EPISODES.check(file), read_records(file)
            parts.append(records)
            other, starts = first.setdefault(records.grid[0], (file, records.start_id))
            if not records.start_id.equals(starts):
                raise ViewshiftError(f"{file} and {other} do not share their starts")
            model, seed = records.model[0], int(records.seed[0])
            checksum = manifest["about"]["policy"]["sha256"]
            other, expected = policies.setdefault((model, seed), (file, checksum))
            if checksum != expected:
                raise ViewshiftError(f"{file} and {other} come from different policies. Run again.")
            self.manifests[model, seed, records.grid[0]] = manifest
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
