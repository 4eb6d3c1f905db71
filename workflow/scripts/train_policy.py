"""Train one model with one seed."""

from pathlib import Path

from viewshift.common.job import run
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
    provenance: Json,
    backbone: Path | None = None,
) -> None:
    inputs = Inputs(train, validation, embedding, backbone)
    train_policy(weights, inputs, network, training, schedule, seed, provenance)


if __name__ == "__main__":
    run(main)
