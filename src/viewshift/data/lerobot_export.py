"""Write takes as a LeRobot data set, in its format 3.0, with a file of each kind an episode.

LeRobot needs a newer Python than viewshift does, so its own writer is not used.
benchmarks/lerobot_check.py holds the result to its reader and its trainer.
"""

from collections.abc import Iterable
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
from numpy.typing import NDArray
from pyarrow import parquet

from viewshift.common.arrays import FloatArray, IntArray
from viewshift.common.store import Json, write_json
from viewshift.data.movies import CONTROL_HZ, movie
from viewshift.data.takes import Take

_CAMERAS = "image", "image2"
"""The names that LeRobot's own LIBERO data and environment give the two."""
_FILE, _FILES_A_CHUNK = "chunk-{chunk_index:03d}/file-{file_index:03d}", 1000
_DATA, _VIDEO = f"data/{_FILE}.parquet", f"videos/{{video_key}}/{_FILE}.mp4"
_QUANTILES = {"q01": 0.01, "q10": 0.1, "q50": 0.5, "q90": 0.9, "q99": 0.99}
_TURN = "axis_angle_x", "axis_angle_y", "axis_angle_z"
_NAMES = {
    "observation.state": ["x", "y", "z", *_TURN, "left_finger", "right_finger"],
    "action": ["x", "y", "z", *_TURN, "gripper"],
}
_MIRROR, _SAMPLED = 1, 4


def write_lerobot(folder: Path, takes: Iterable[Take], mirrored: bool) -> None:
    """Write the data set, with frames that are upright, or `mirrored` as LIBERO's usually are."""
    episodes: list[pa.Table] = []
    instructions: dict[str, int] = {}
    levels = {f"observation.images.{name}": np.zeros((3, 256), int) for name in _CAMERAS}
    flip, frames = _MIRROR if mirrored else None, 0
    for number, take in enumerate(takes):
        place = dict(
            zip(("chunk_index", "file_index"), divmod(number, _FILES_A_CHUNK), strict=True)
        )
        task_index = instructions.setdefault(take.task.instruction, len(instructions))
        columns = _columns(take, flip, number, frames, task_index)
        _write_table(folder / _DATA.format(**place), {k: _column(v) for k, v in columns.items()})
        episode: Json = {
            "episode_index": number,
            "tasks": [take.task.instruction],
            "length": len(take),
            "dataset_from_index": frames,
            "dataset_to_index": frames + len(take),
            "meta/episodes/chunk_index": 0,
            "meta/episodes/file_index": 0,
            **{f"data/{name}": index for name, index in place.items()},
        }
        statistics = {key: _statistics(values) for key, values in columns.items()}
        for key, cameras in zip(levels, take.cameras, strict=True):
            counts = np.zeros((3, 256), int)
            # Trainers seek to single frames, which is quick only near a key frame.
            with movie(
                folder / _VIDEO.format(video_key=key, **place), take.size, CONTROL_HZ, 2
            ) as add:
                for frame in take.frames(cameras, flip):
                    add(frame)
                    channels = frame[::_SAMPLED, ::_SAMPLED].reshape(-1, 3).T
                    counts += [np.bincount(channel, minlength=256) for channel in channels]
            times = {"from_timestamp": 0.0, "to_timestamp": len(take) / CONTROL_HZ}
            episode |= {f"videos/{key}/{name}": value for name, value in (place | times).items()}
            statistics[key] = _colour_statistics(counts, len(take))
            levels[key] += counts
        flat = {f"stats/{key}/{n}": v for key, own in statistics.items() for n, v in own.items()}
        episodes.append(pa.Table.from_pylist([episode | flat]))
        frames += len(take)

    meta = folder / "meta"
    _write_table(meta / "episodes/chunk-000/file-000.parquet", pa.concat_tables(episodes))
    index = pd.Index(instructions, name="task")
    pd.DataFrame({"task_index": instructions.values()}, index).to_parquet(meta / "tasks.parquet")
    whole = {key: _statistics(_stored(folder, key)) for key in columns}
    whole |= {key: _colour_statistics(counts, frames) for key, counts in levels.items()}
    write_json(meta / "stats.json", whole)
    features = {key: _video_feature(take.size) for key in levels}
    features |= {key: _feature(key, values) for key, values in columns.items()}
    info = {
        "codebase_version": "v3.0",
        "robot_type": "panda",
        "fps": CONTROL_HZ,
        "total_episodes": len(episodes),
        "total_frames": frames,
        "total_tasks": len(instructions),
        "chunks_size": _FILES_A_CHUNK,
        "splits": {"train": f"0:{len(episodes)}"},
        "data_path": _DATA,
        "video_path": _VIDEO,
        "features": features,
    }
    write_json(meta / "info.json", info)


def _columns(
    take: Take, flip: int | None, number: int, first: int, task_index: int
) -> dict[str, NDArray[Any]]:
    steps = np.arange(len(take))
    numbers = {"observation.state": take.robot_states, "action": take.actions}
    # Policies would take any key under `observation` for an input.
    for name, cameras in zip(_CAMERAS, take.cameras, strict=True):
        parts = take.calibration(cameras, flip).items()
        numbers |= {f"camera.{name}.{key}": values.reshape(len(take), -1) for key, values in parts}
    numbers["timestamp"] = steps / CONTROL_HZ
    return {key: values.astype(np.float32) for key, values in numbers.items()} | {
        "frame_index": steps,
        "episode_index": np.full(len(take), number),
        "index": first + steps,
        "task_index": np.full(len(take), task_index),
    }


def _column(values: NDArray[Any]) -> Any:
    return (
        values
        if values.ndim == 1
        else pa.FixedSizeListArray.from_arrays(values.ravel(), values.shape[1])
    )


def _write_table(path: Path, columns: Any) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    parquet.write_table(pa.table(columns), path)


def _stored(folder: Path, key: str) -> NDArray[Any]:
    """Return one column of the whole data set."""
    files = sorted(folder.glob("data/*/*.parquet"))
    parts = (parquet.ParquetFile(file).read([key], use_threads=False)[key] for file in files)
    return np.concatenate([np.array(part.to_pylist(), np.float32) for part in parts])


def _statistics(values: NDArray[Any]) -> Json:
    rows = values.reshape(len(values), -1).astype(float)
    found = {name: getattr(rows, name)(axis=0) for name in ("min", "max", "mean", "std")}
    found |= {name: np.quantile(rows, share, axis=0) for name, share in _QUANTILES.items()}
    return {name: numbers.tolist() for name, numbers in found.items()} | {"count": [len(rows)]}


def _colour_statistics(counts: IntArray, frames: int) -> Json:
    """Return the statistics of each channel, from how often it had each of its 256 levels."""
    levels, shares = np.linspace(0, 1, 256), counts / counts.sum(axis=1, keepdims=True)
    found: dict[str, FloatArray] = {"mean": shares @ levels}
    found["std"] = np.sqrt((shares * (levels - found["mean"][:, None]) ** 2).sum(axis=1))
    for name, share in ({"min": 1e-12, "max": 1 - 1e-12} | _QUANTILES).items():
        found[name] = levels[(shares.cumsum(axis=1) >= share).argmax(axis=1)]
    return {name: v.reshape(3, 1, 1).tolist() for name, v in found.items()} | {"count": [frames]}


def _feature(key: str, values: NDArray[Any]) -> Json:
    return {"dtype": values.dtype.name, "shape": values.shape[1:] or [1], "names": _NAMES.get(key)}


def _video_feature(size: tuple[int, int]) -> Json:
    video = {"height": size[0], "width": size[1], "channels": 3, "fps": CONTROL_HZ}
    about = video | {"codec": "h264", "pix_fmt": "yuv420p"}
    info = {f"video.{key}": value for key, value in about.items()}
    return {
        "dtype": "video",
        "shape": [*size, 3],
        "names": ["height", "width", "channels"],
        "info": info | {"is_depth_map": False, "has_audio": False},
    }
