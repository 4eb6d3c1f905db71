"""The episode records behind one table."""

from collections.abc import Iterator, Sequence
from pathlib import Path

import pandas as pd

from viewshift.common.arrays import BoolArray, IntArray
from viewshift.common.errors import ViewshiftError
from viewshift.common.formats import EPISODES
from viewshift.common.store import Json
from viewshift.geometry.arena import Arena
from viewshift.geometry.orbit import coordinates, orbit
from viewshift.geometry.pose import COLUMNS, Pose
from viewshift.report.settings import Subject
from viewshift.report.statistics import Design, Paired, paired
from viewshift.tasks.catalogue import TaskId

_TEXT_COLUMNS = ["model", "layout", "grid", "cell", "start_id", "failure", "label"]
_PLACES = "theta_deg", "phi_deg", "dx_m", "dy_m"


def read_records(path: Path) -> pd.DataFrame:
    """Return an episodes file, plus `task_id`, `place`, `grasp_plus` and `_camera`'s columns.

    `camera_name` is the user's name for a cell, or else its own.
    """
    records = pd.read_csv(
        path,
        dtype=dict.fromkeys(_TEXT_COLUMNS, str),
        keep_default_na=False,
        na_values={"grasp_error_m": [""]},
    )
    # Files stored before there were these columns are of this task.
    records = records.assign(
        suite=records.get("suite", "libero_spatial"), task=records.get("task", 0)
    )
    tasks = list(map(TaskId, records.suite, records.task))
    moves = records.drop_duplicates("cell").set_index("cell").filter(COLUMNS)
    rows = moves.to_dict("index").items()
    poses = {cell: Pose(**{k: v for k, v in row.items() if v != ""}) for cell, row in rows}
    views = [(cell, task.arena) for cell, task in zip(records.cell, tasks, strict=True)]
    cameras = {(cell, arena): _camera(poses[cell], arena) for cell, arena in set(views)}
    labels = records.get("label", records.cell).str.removeprefix("'")
    return records.assign(
        camera_name=labels.where(labels != "", records.cell),
        **pd.DataFrame([cameras[view] for view in views]),
        task_id=pd.Series(tasks, dtype=object),
        place=records.outcome == "place",
        grasp_plus=records.outcome != "miss",
    )


def _camera(pose: Pose, arena: Arena) -> Json:
    """Return θ, φ, dx and dy of a camera's orbit, which don't depend on how it was written.

    `camera` is the same for the same camera, and `changed` has the parameters as written.
    """
    own = orbit(pose, arena)
    return {name: getattr(own, name) for name in _PLACES} | {
        "off_orbit": max(map(abs, (own.dx_m, own.dy_m, own.dz_m))) > 0.01
        or abs(own.roll_deg) > 1
        or bool(pose.changes().keys() - {*Pose.moves(), "on_base"}),
        "camera": str(list(coordinates(pose, arena).round(3) + 0.0)),
        "changed": frozenset(pose.changes()),
    }


def design(records: pd.DataFrame) -> Design:
    """Return what the episodes share."""

    def numbered(*columns: str) -> IntArray:
        numbers: IntArray = records.groupby(list(columns)).ngroup().to_numpy()
        return numbers

    return Design(numbered("seed"), numbered("camera"), numbered("suite", "task", "start_id"))


def outcomes(records: pd.DataFrame, measure: str) -> tuple[BoolArray, Design]:
    """Return the column `measure`, and what its episodes share."""
    return records[measure].to_numpy(bool), design(records)


def compared(first: pd.DataFrame, second: pd.DataFrame, measure: str) -> Paired | None:
    """Compare two models on the episodes and seeds that both have, if there are any."""
    keys = ["seed", "grid", "suite", "task", "cell", "episode"]
    both = first.merge(second[[*keys, measure]], on=keys, suffixes=("", "_other"))
    if both.empty:
        return None
    return paired(both[measure].to_numpy(bool), *outcomes(both, f"{measure}_other"))


class Comparison:
    """A table's entry, with the records and manifests of all its rows and seeds."""

    def __init__(self, subject: Subject, files: Sequence[Path]) -> None:
        self.name, self.table, self.labels = subject.name, subject.table, subject.labels
        self.grid_labels = subject.grid_labels
        self.idle: list[str] = []
        """The controls that are left out, since their policy does not take the withheld input."""
        self.manifests: dict[tuple[str, int, str, TaskId], Json] = {}
        """By model, seed, grid, and the file's first task."""
        parts = []
        first: dict[tuple[str, TaskId], tuple[Path, pd.Series]] = {}
        policies: dict[tuple[str, int], tuple[Path, str]] = {}
        for file in files:
            manifest, records = EPISODES.check(file), read_records(file)
            if manifest["about"].get("idle"):
                self.idle += {records.model[0]} - set(self.idle)
                continue
            parts.append(records)
            grid, task = records.grid[0], records.task_id[0]
            other, starts = first.setdefault((grid, task), (file, records.start_id))
            if not records.start_id.equals(starts):
                raise ViewshiftError(f"{file} and {other} do not share their starts")
            model, seed = records.model[0], int(records.seed[0])
            checksum = manifest["about"]["policy"]["sha256"]
            other, expected = policies.setdefault((model, seed), (file, checksum))
            if checksum != expected:
                raise ViewshiftError(f"{file} and {other} come from different policies. Run again.")
            self.manifests[model, seed, grid, task] = manifest
        controls = tuple(row for row in self.table.controls if row not in self.idle)
        self.table = self.table.model_copy(update={"controls": controls})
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
        by_seed = {seed: m for (name, seed, *_), m in self.manifests.items() if name == model}
        return [manifest["about"]["policy"]["about"] for manifest in by_seed.values()]

    def trained(self) -> list[str]:
        """Return the rows that were trained here, and so have losses."""
        return [model for model in self.table.rows if "curve" in self.policies(model)[0]]
