"""Recorded episodes: one NumPy archive a rollout job."""

import json
import zipfile
import zlib
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any, Literal

import numpy as np

from viewshift.common.arrays import BoolArray, FloatArray, IntArray
from viewshift.common.errors import ViewshiftError
from viewshift.common.store import Json, replacing
from viewshift.data.rim import RIM_GRASP_M

FORMAT_VERSION = 2
Outcome = Literal["miss", "grasp", "place"]


@dataclass(frozen=True)
class Trace:
    """An episode of T control steps and Q queries. Row t is the state after t steps."""

    qpos: FloatArray
    eef_position: FloatArray
    object_position: FloatArray
    """(T + 1, 3) of the object that the goal is to move. NaN if it has no such one object."""
    closing: BoolArray
    """(T + 1,) whether the step that led to each state told the gripper to close."""
    lifted: BoolArray
    goal: FloatArray
    """(T + 1, 3) the target that the step that led to each state was servoing to."""
    predicates: BoolArray
    """(T + 1, P) whether each part of the goal holds."""
    query_steps: IntArray
    targets: FloatArray
    """(Q, chunk, 3), a short chunk's last one repeated. An action's target is where it aims."""
    fixtures: FloatArray | None = None
    """(n, 7) positions and quaternions. None stands for the scene's own."""


@dataclass(frozen=True)
class Score:
    """How an episode ended. `steps` counts to the first success, or else to the end."""

    outcome: Outcome
    released: bool
    steps: int


@dataclass(frozen=True)
class Episode:
    """Episode `number` of a cell."""

    cell: str
    number: int
    start_id: str
    score: Score
    trace: Trace


def write_episodes(path: Path, episodes: list[Episode], about: Json) -> None:
    """Write the episodes of one job."""
    rows = [[e.cell, e.number, e.start_id, asdict(e.score)] for e in episodes]
    header = {"format_version": FORMAT_VERSION, "about": about, "episodes": rows}
    arrays = {f"{i}/{k}": v for i, e in enumerate(episodes) for k, v in vars(e.trace).items()}
    arrays = {name: values for name, values in arrays.items() if values is not None}
    with replacing(path) as scratch:
        np.savez_compressed(scratch, header=np.bytes_(json.dumps(header)), **arrays)


def read_episodes(path: Path) -> tuple[list[Episode], Json]:
    """Return what `write_episodes` wrote. The archive's own checksums reveal any damage."""
    try:
        with np.load(path) as archive:
            header = json.loads(archive["header"].item())
            if (version := header["format_version"]) not in (1, FORMAT_VERSION):
                raise ViewshiftError(
                    f"{path} has format {version}; this viewshift reads 1 and {FORMAT_VERSION}."
                )
            traces: list[dict[str, Any]] = [{} for _ in header["episodes"]]
            for key in set(archive.files) - {"header"}:
                index, name = key.split("/")
                traces[int(index)][name] = archive[key]
        if version == 1:
            _migrate(header, traces)
        episodes = [
            Episode(cell, number, start_id, Score(**score), Trace(**trace))
            for (cell, number, start_id, score), trace in zip(
                header["episodes"], traces, strict=True
            )
        ]
    except (
        OSError,
        EOFError,
        KeyError,
        TypeError,
        ValueError,
        zipfile.BadZipFile,
        zlib.error,
    ) as error:
        raise ViewshiftError(f"{path} is damaged ({error}). Delete it and run again.") from error
    return episodes, header["about"]


def _migrate(header: Json, traces: list[dict[str, Any]]) -> None:
    """Bring format 1 up to date. Its tasks were those of libero_spatial: a bowl onto a plate."""
    about, (_, y, z) = header["about"], RIM_GRASP_M
    steps = about["provenance"]["lineage"].values()
    tasks = (step["settings"]["task"] for step in steps if step["kind"] == "scene source")
    about["task"] = f"libero_spatial/{next(tasks)['number']}"
    about |= {"predicates": ["on akita_black_bowl_1 plate_1"], "band": [abs(y), abs(y), z, z]}
    # The first release had one kind of policy, and did not write this.
    about.setdefault("grasp_m", RIM_GRASP_M)
    for (*_, score), trace in zip(header["episodes"], traces, strict=True):
        trace["object_position"] = trace.pop("bowl_position")
        # It kept only the first step of success.
        since = np.arange(len(trace["qpos"]))[:, None] >= score["steps"]
        trace["predicates"] = since & (score["outcome"] == "place")
