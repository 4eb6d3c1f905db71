"""Recorded episodes: one NumPy archive a rollout job."""

import json
import zipfile
import zlib
from dataclasses import asdict, dataclass, fields
from pathlib import Path
from typing import Literal

import numpy as np

from viewshift.common.arrays import BoolArray, FloatArray, IntArray
from viewshift.common.errors import ViewshiftError
from viewshift.common.store import Json, replacing

FORMAT_VERSION = 1
Outcome = Literal["miss", "grasp", "place"]


@dataclass(frozen=True)
class Trace:
    """An episode of T control steps and Q queries. Row t is the state after t steps."""

    qpos: FloatArray
    eef_position: FloatArray
    bowl_position: FloatArray
    closing: BoolArray
    """(T + 1,) whether the step that led to each state told the gripper to close."""
    lifted: BoolArray
    goal: FloatArray
    """(T + 1, 3) the target that the step that led to each state was servoing to."""
    query_steps: IntArray
    targets: FloatArray
    """(Q, chunk, 3), a short chunk's last one repeated. An action's target is where it aims."""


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
    with replacing(path) as scratch:
        np.savez_compressed(scratch, header=np.bytes_(json.dumps(header)), **arrays)


def read_episodes(path: Path) -> tuple[list[Episode], Json]:
    """Return what `write_episodes` wrote. The archive's own checksums reveal any damage."""
    try:
        with np.load(path) as archive:
            header = json.loads(archive["header"].item())
            if (version := header["format_version"]) != FORMAT_VERSION:
                raise ViewshiftError(
                    f"{path} has format {version}; this viewshift reads {FORMAT_VERSION}."
                )
            episodes = []
            for i, (cell, number, start_id, score) in enumerate(header["episodes"]):
                trace = Trace(*(archive[f"{i}/{field.name}"] for field in fields(Trace)))
                episodes.append(Episode(cell, number, start_id, Score(**score), trace))
    except (OSError, EOFError, KeyError, ValueError, zipfile.BadZipFile, zlib.error) as error:
        raise ViewshiftError(f"{path} is damaged ({error}). Delete it and run again.") from error
    return episodes, header["about"]
