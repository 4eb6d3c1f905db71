"""Train one model with one seed."""

from collections.abc import Callable
from pathlib import Path

from viewshift.common.plugins import load
from viewshift.common.store import Json
from viewshift.data.settings import Augmentation
from viewshift.policy.run import Inputs, train_policy
from viewshift.policy.settings import Network, Training


def main(
    weights: Path,
    train: Path,
    validation: Path,
    embedding: Path,
    network: Network,
    training: Training,
    schedule: dict[float, Augmentation],
    seed: int,
    needs_gpu: bool,
    provenance: Json,
    unchanged: Callable[[], object],
    backbone: Path | None = None,
) -> None:
    for augmentation in schedule.values():
        if augmentation.function:
            load(augmentation.function)
    unchanged()
    inputs = Inputs(train, validation, embedding, backbone)
    train_policy(weights, inputs, network, training, schedule, seed, provenance, needs_gpu)
