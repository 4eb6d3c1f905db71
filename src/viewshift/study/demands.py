"""Minutes and megabytes for the jobs whose size the config decides.

The costs are those in docs/performance.md. Times are tripled, for slower machines.
"""

import math

from viewshift.geometry.lens import sides
from viewshift.study import arguments, paths
from viewshift.study.config import Study

_SAMPLE_S = 0.0114 / 112**2
"""Training on one core, for each pixel of a sample."""
_GPU_GAIN = 30
"""Assumed, not measured."""
_STEP_S, _DEMO_S, _STEPS_PER_DEMO, _STEPS_PER_QUERY = 0.0015, 0.1, 100, 6
_FRAME_S = {"fast": 0.02, "stock": 0.2}


def _minutes(seconds: float, start_minutes: int = 5) -> int:
    return start_minutes + math.ceil(3 * seconds / 60)


def demos_minutes(count: int) -> int:
    """Return the time to record demos."""
    return _minutes(count * _DEMO_S)


def cache_minutes(study: Study, dataset: str) -> int:
    """Return the time to render a data set. A file's size is not known, so it gets that of 500."""
    entry = study.datasets[dataset]
    frames = entry.views * _STEPS_PER_DEMO / study.frames.stride
    demos = max(entry.demos, entry.validation_demos, 500 if entry.file else 0)
    demos *= max(len(entry.tasks), 1) * max(1, study.render.resolution**2 // 256**2)
    return _minutes(demos * frames * _FRAME_S[study.render.detail])


def cache_threads(study: Study, dataset: str, split: str) -> int:
    """Return the threads that draw a cache. A training waits minutes for one of several tasks."""
    is_long = split == "train" and len(arguments.dataset_tasks(study, dataset)) > 1
    return 4 if is_long and study.render.detail == "fast" else 1


def export_minutes(study: Study, dataset: str) -> int:
    """Return the time to export a data set. A file is taken to hold 50 demos of 300 steps."""
    entry, (height, width) = study.datasets[dataset], sides(study.export.resolution)
    steps = (
        entry.demos
        * entry.views
        * max(len(entry.tasks), 1)
        * _STEPS_PER_DEMO
        * (3 if entry.file else 1)
    )
    return _minutes(steps * 2 * _FRAME_S[study.render.detail] * max(1, height * width / 256**2))


def training_gpus(study: Study, model: str) -> int:
    """Return how many GPUs a training job asks a cluster for."""
    return int(study.request_gpu and bool(study.resolved(model).network.backbone))


def _batch_pixels(study: Study, model: str) -> int:
    entry = study.resolved(model)
    return bool(entry.network.backbone) * entry.training.batch_size * study.render.resolution**2


def training_megabytes(study: Study, model: str) -> int:
    """Return the memory of a training job."""
    return 2000 + _batch_pixels(study, model) // 1000


def training_minutes(study: Study, model: str) -> int:
    """Return the time of a training job."""
    seconds = study.resolved(model).training.steps * _batch_pixels(study, model) * _SAMPLE_S
    return _minutes(seconds / (_GPU_GAIN if training_gpus(study, model) else 1))


def rollout_megabytes(study: Study) -> int:
    """Return the memory of a rollout job, apart from any policy of the user's."""
    return 2000 if study.render.detail == "stock" else 1000


def rollout_minutes(study: Study, model: str, grid: str, task: str, cell: str) -> int:
    """Return the time of the rollout job with these wildcards, if all its episodes fail."""
    if model in study.external and (declared := study.external[model].resources.runtime):
        return declared
    entry, own = study.grids[grid], paths.named_task(task) or study.usual_task(grid)
    episodes = len(arguments.poses_of(study, model, grid, own, cell)) * entry.episodes
    frame_s = _FRAME_S[study.render.detail]
    steps = episodes * study.resolved(model).rollout.of(entry, own).max_steps
    if model in study.external:
        # It may look through two cameras, and is given half a second an answer.
        return _minutes(steps * (_STEP_S + (2 * frame_s + 0.5) / _STEPS_PER_QUERY))
    return _minutes(steps * (_STEP_S + frame_s / _STEPS_PER_QUERY), start_minutes=1)
